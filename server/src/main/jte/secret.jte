@import dev.onward.server.console.view.Frame
@import dev.onward.server.console.view.Links
@param Frame frame
@param dev.onward.Subscription subscription
@param String secret
@template.part.page(frame = frame, title = "Signing secret", section = "Subscriptions", content = @`
<div class="heading"><div><h1>${subscription.name()} is saved</h1></div></div>
<section class="card measure">
  <header><h2>Copy its signing secret now</h2><span class="badge warn">Shown once</span></header>
  <div class="inside">
    <p class="muted">Onward signs each request with this secret, as Standard Webhooks describes. Give it to the endpoint, so that it can tell these requests from anyone else's.</p>
    <pre id="secret">${secret}</pre>
    <div class="row">
      <button class="button primary" data-copies="#secret">Copy</button>
      <a class="button" href="${Links.testMessage(subscription)}">Send a test message</a>
      <a class="button" href="${Links.subscription(subscription.name())}">Go to the subscription</a>
    </div>
  </div>
</section>
`)
