@import dev.onward.Durations
@import dev.onward.StoredMessage
@import dev.onward.server.console.view.Links
@import dev.onward.server.console.view.Show
@param StoredMessage message
<dt>Topic</dt><dd><code>${message.topic()}</code></dd>
@if(message.key().isPresent())<dt>Key</dt><dd><code>${message.key().get()}</code></dd>@endif
<dt>Published</dt><dd>${Show.time(message.publishedAt())}</dd>
@if(message.dueAt().isAfter(message.publishedAt()))<dt>Due</dt><dd>${Show.time(message.dueAt())}</dd>@endif
@if(message.ttl().isPresent())<dt>Time to live</dt><dd>${Durations.format(message.ttl().get())}</dd>@endif
@if(message.replyTo().isPresent())<dt>Reply topic</dt><dd><code>${message.replyTo().get()}</code></dd>@endif
@if(message.correlationId().isPresent())<dt>Answers</dt><dd><a class="mono" href="${Links.message(message.correlationId().get())}">${message.correlationId().get()}</a></dd>@endif
@if(message.contentType().isPresent())<dt>Content type</dt><dd><code>${message.contentType().get()}</code></dd>@endif
@if(!message.headers().isEmpty())
  <dt>Headers</dt>
  <dd>@for(var header : message.headers().entrySet())<code>${header.getKey()}: ${header.getValue()}</code><br>@endfor</dd>
@endif
