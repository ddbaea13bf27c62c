@import dev.onward.server.console.view.Frame
@import dev.onward.server.console.view.Show
@import dev.onward.server.console.view.Condition
@import dev.onward.bridges.SourceStatus
@import java.util.List
@param Frame frame
@param List<SourceStatus> sources
@template.part.page(frame = frame, title = "Sources", section = "Sources", content = @`
<div class="heading"><div><h1>Sources</h1><p class="muted">Brokers and tables that Onward takes messages from, as this node sees them.</p></div></div>
<div class="stack" id="live" data-live="/sources">
  @for(var source : sources)
    <section class="card">
      <header><h2>${source.name()}</h2>@template.part.badge(Condition.of(source))</header>
      @if(source.error() != null)<div class="inside"><pre class="bad">${source.error()}</pre></div>@endif
      @if(source.lastGap() != null)<div class="inside"><pre class="bad">Gap detected ${Show.ago(source.lastGap().detectedAt())}: ${source.lastGap().description()}</pre></div>@endif
      <dl class="stats">
        <div><dt>Stored</dt><dd class="figure">${Show.count(source.stored())}</dd></div>
        <div><dt>Duplicates</dt><dd class="figure">${Show.count(source.duplicates())}</dd></div>
        <div><dt>Parked as invalid</dt><dd class="figure">${Show.count(source.parked())}</dd></div>
        <div><dt>Latest message</dt><dd class="figure">${source.lastMessageAt() == null ? "–" : Show.ago(source.lastMessageAt())}</dd></div>
      </dl>
      @template.part.facts(Show.facts(source.definition()))
    </section>
  @else
    <section class="card">
      @template.part.empty(icon = "Sources", title = "No sources", content = @`
        <p>A source stores each message of a NATS stream, a RabbitMQ queue, a Kafka or MQTT topic or a database table, and only then acknowledges it. Add one to the configuration file, or with <code>PUT /v1/sources/{name}</code>.</p>
        <pre>${"sources:\n  orders:\n    type: amqp\n    url: amqp://127.0.0.1\n    queue: orders\n    topic: order.placed"}</pre>
      `)
    </section>
  @endfor
</div>
`)
