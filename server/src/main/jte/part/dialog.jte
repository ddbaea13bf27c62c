@import dev.onward.server.console.view.Frame
@import gg.jte.Content
@param Frame frame
@param String id
@param String title
@param String action
@param String confirm
@param boolean danger = false
@param Content content
<dialog class="card" id="${id}" aria-label="${title}">
  <form class="inside" method="post" action="${action}">
    @template.part.csrf(frame)
    <h2>${title}</h2>
    ${content}
    <div class="row">
      <button type="button" class="button" data-closes>Go back</button>
      <button class="button primary ${danger ? "danger" : ""}">${confirm}</button>
    </div>
  </form>
</dialog>
