@import dev.onward.server.console.view.Frame
@param Frame frame
@param String next
@template.part.document(title = "Sign in", content = @`
<main class="door">
  <p class="brand"><img src="/assets/icon.svg" alt="" width="34" height="34">Onward</p>
  @template.part.notices(frame)
  <form class="card inside" method="post" action="/sign-in">
    @template.part.csrf(frame)
    <input type="hidden" name="next" value="${next}">
    <h1>Sign in</h1>
    <label class="field">Token<input type="password" name="token" required autofocus autocomplete="current-password"></label>
    <button class="button primary">Sign in</button>
    <small>Where the server runs, <code>onward token</code> prints the token, and <code>onward console</code> a link that signs in. A token with the <code>read</code> scope can look, and change nothing.</small>
  </form>
</main>
`)
