@import dev.onward.server.console.view.Frame
@param Frame frame
<input type="hidden" name="csrf" value="${frame.csrf()}">
