@import dev.onward.StoredMessage
@import dev.onward.server.console.view.Body
@import dev.onward.server.console.view.Frame
@import dev.onward.server.console.view.Links
@import dev.onward.server.console.view.Params
@import dev.onward.server.console.view.Show
@import java.util.List
@param Frame frame
@param Params query
@param List<StoredMessage> items
@template.part.page(frame = frame, title = "Messages", section = "Messages", content = @`
<div class="heading">
  <div><h1>Messages</h1><p class="muted">The latest that were stored, newest first.</p></div>
  @if(frame.canPublish())<a class="button primary" href="/new/message">Send a test message</a>@endif
</div>
<form class="search" role="search" action="/messages">
  <input type="search" name="q" value="${query.get("q")}" placeholder="A message's id, or a topic pattern such as order.*" aria-label="A message's id, or a topic pattern">
  <button class="button">Find</button>
  @if(!items.isEmpty())<a class="button" href="${frame.address()}">Refresh</a>@endif
</form>
<section class="card">
  @if(!items.isEmpty())
    <table>
      <thead><tr><th>Topic and body</th><th>Key</th><th class="number">Size</th><th class="number">Published</th></tr></thead>
      <tbody>
      @for(var item : items)
        <tr>
          <td class="lead"><a href="${Links.message(item.id())}">${item.topic()}</a><small><code class="clip">${Body.of(item).line()}</code></small></td>
          <td class="mono" data-label="Key">${item.key().orElse("–")}</td>
          <td class="number muted">${Show.bytes(item.size())}</td>
          <td class="number muted">@template.part.ago(item.publishedAt())</td>
        </tr>
      @endfor
      </tbody>
    </table>
  @elseif(query.has("q"))
    @template.part.empty(icon = "Messages", title = "Nothing was found", content = @`<p>No kept message has that id, and no recent one has such a topic. In a pattern, <code>*</code> is one word and <code>&gt;</code> is the rest.</p>`)
  @elseif(frame.error().isEmpty())
    @template.part.empty(icon = "Messages", title = "No messages yet", content = @`
      <p>Topics are never declared. Post any body to one, and it is on disk before the answer comes.</p>
      <pre>${"curl " + frame.origin() + "/v1/topics/order.placed/messages \\\n  -H \"Authorization: Bearer $(onward token)\" --json '{\"id\": 7}'"}</pre>
    `)
  @endif
</section>
`)
