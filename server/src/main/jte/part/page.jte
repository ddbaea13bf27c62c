@import dev.onward.server.console.view.Frame
@import gg.jte.Content
@param Frame frame
@param String title
@param String section = ""
@param Content content
@template.part.document(title = title, content = @`
<a class="skip" href="#main">Skip to the content</a>
<div class="shell">
  <aside class="side"><div>
    <a class="brand" href="/"><img src="/assets/icon.svg" alt="" width="26" height="26">Onward</a>
    <nav aria-label="Sections">
      @for(var each : Frame.SECTIONS)
        <a href="${each.path()}" data-key="${each.key()}" aria-current="${each.name().equals(section) ? "page" : "false"}">@template.part.icon(each.name())${each.name()}</a>
      @endfor
    </nav>
    <form class="account" method="post" action="/sign-out">
      @template.part.csrf(frame)
      <p><span>${frame.name()}</span><small>${frame.canChange() ? "Full access" : "Read only"}</small></p>
      <button type="button" class="button bare" data-opens="#keys" title="Keyboard shortcuts" aria-label="Keyboard shortcuts">@template.part.icon("keys")</button>
      <button type="button" class="button bare" id="theme" title="Light or dark" aria-label="Light or dark">@template.part.icon("theme")</button>
      <button class="button bare" id="sign-out" title="Sign out" aria-label="Sign out">@template.part.icon("leave")</button>
    </form>
  </div></aside>
  <main id="main" tabindex="-1">
    <p class="notice warn" id="stale" role="status" hidden><strong>This page has stopped updating.</strong> It shows the last answer from the server, and keeps asking.</p>
    @template.part.notices(frame)
    ${content}
  </main>
</div>
<dialog class="card" id="keys" aria-label="Keyboard shortcuts">
  <header><h2>Keyboard shortcuts</h2><button class="button small" data-closes>Close</button></header>
  <dl class="facts">
    @for(var each : Frame.SECTIONS)
      <dt><kbd>g</kbd> then <kbd>${each.key()}</kbd></dt><dd>${each.name()}</dd>
    @endfor
    <dt><kbd>/</kbd></dt><dd>Search</dd>
    <dt><kbd>j</kbd> <kbd>k</kbd></dt><dd>Next and previous row</dd>
    <dt><kbd>Ctrl</kbd> <kbd>Enter</kbd></dt><dd>Submit the form</dd>
  </dl>
</dialog>
`)
