@import dev.onward.server.console.view.Field
@import dev.onward.server.console.view.Frame
@import dev.onward.server.console.view.Params
@import java.util.List
@param Frame frame
@param Params values
@param List<Field> fields
@template.part.page(frame = frame, title = "Send a test message", section = "Messages", content = @`
<div class="heading"><div>
  <a class="crumb" href="/messages">Messages</a>
  <h1>Send a test message</h1>
  <p class="muted">It is a real message: every subscription that matches gets it.</p>
</div></div>
<form class="card measure" method="post" action="/new/message">
  @template.part.csrf(frame)
  <div class="inside">@template.part.fields(fields, values)</div>
  <footer><button class="button primary">Publish</button><small>You then see its timeline.</small></footer>
</form>
`)
