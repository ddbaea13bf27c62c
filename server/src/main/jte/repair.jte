@import dev.onward.Parked
@import dev.onward.server.console.view.Body
@import dev.onward.server.console.view.Condition
@import dev.onward.server.console.view.Event
@import dev.onward.server.console.view.Field
@import dev.onward.server.console.view.Frame
@import dev.onward.server.console.view.Links
@import dev.onward.server.console.view.Params
@import dev.onward.server.console.view.Show
@import java.util.List
@param Frame frame
@param Parked parked
@param Body body
@param Params values
@param List<Field> fields
@param List<Event> events
@param int maxBody
!{var path = Links.parked(parked.id());}
!{var reason = Condition.of(parked.reason());}
@template.part.page(frame = frame, title = "Parked delivery", section = "Parked", content = @`
<div class="heading">
  <div>
    <a class="crumb" href="/parked">Parked</a>
    <div class="row"><h1>${Show.line(parked.message().topic())}${parked.subscription() == null ? "" : " → " + parked.subscription()}</h1>@template.part.badge(reason)</div>
    <p class="muted">${reason.meaning()} Parked ${Show.ago(parked.parkedAt())}.</p>
  </div>
  @if(frame.canChange())<button class="button danger" data-opens="#discard">Discard…</button>@endif
</div>
<div class="columns">
  <div class="stack">
    <section class="card">
      <header><h2>Error</h2><a href="${Links.group(parked.subscription(), parked.reason(), parked.cause())}">All with this cause</a></header>
      <div class="inside"><pre class="bad" id="error" tabindex="0">${parked.error()}</pre></div>
    </section>
    @if(!frame.canChange() || body.isBinary() || !body.isEditable())
      @template.part.body(body = body, download = path + "/body")
    @endif
    @if(frame.canChange())
      <form class="card" id="editor" method="post" action="${path}/retry">
        @template.part.csrf(frame)
        <header><h2>Fix and retry</h2><a href="${path}/body">Download the body</a></header>
        <div class="inside">
          @if(body.isEditable())
            <label class="field">
              <span>${body.isBinary() ? "Body in Base64" : "Body"} <small>${body.summary()}</small></span>
              @template.part.area(name = "body", text = values.get("body"), rows = body.isBinary() ? 3 : 8)
            </label>
          @endif
          <label class="field">Replace the body with a file<input type="file" data-max="${maxBody}"></label>
          <input type="hidden" name="upload">
          @template.part.fields(fields, values)
        </div>
        <footer><button class="button primary">Retry</button><small>What you leave alone is sent byte for byte. An edit keeps the original.</small></footer>
      </form>
    @endif
  </div>
  <div class="stack">
    <section class="card">
      <header><h2>Details</h2></header>
      <dl class="facts">
        @if(parked.subscription() != null)<dt>Subscription</dt><dd><a href="${Links.subscription(parked.subscription())}">${parked.subscription()}</a></dd>@endif
        <dt>Message</dt><dd>@if(parked.subscription() != null)<a class="mono" href="${Links.message(parked.message().id())}">${parked.message().id()}</a>@else<code>${parked.message().id()}</code>@endif</dd>
        @template.part.message(parked.message())
      </dl>
    </section>
    @if(!events.isEmpty())<section class="card"><header><h2>History</h2></header>@template.part.timeline(events)</section>@endif
  </div>
</div>
@if(frame.canChange())
  @template.part.dialog(frame = frame, id = "discard", title = "Discard this delivery?", action = path + "/discard", confirm = "Discard", danger = true, content = @`
    <p class="muted">It is never delivered, and this cannot be undone. Later messages of its key go on.</p>
  `)
@endif
`)
