@import dev.onward.server.console.view.Frame
@param Frame frame
@param String action
@param String label
<form method="post" action="${action}">@template.part.csrf(frame)<button class="button">${label}</button></form>
