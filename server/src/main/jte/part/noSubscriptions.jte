@import dev.onward.server.console.view.Frame
@param Frame frame
@template.part.empty(icon = "Subscriptions", title = "Start with a subscription", content = @`
  <p>A subscription takes the messages of some topics, such as <code>order.*</code>, and delivers them to a target until they arrive. Messages that you publish before then are kept for it.</p>
  @if(frame.canChange())<a class="button primary" href="/new/subscription">Create a subscription</a>@endif
`)
