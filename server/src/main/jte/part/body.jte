@import dev.onward.server.console.view.Body
@param Body body
@param String title = "Body"
@param String download
<section class="card">
  <header><h2>${title} <small>${body.summary()}</small></h2><a class="button small" href="${download}">Download</a></header>
  <div class="inside"><pre id="body" tabindex="0">${"\n" + body.preview()}</pre></div>
</section>
