@import dev.onward.server.console.view.Frame
@param Frame frame
@if(!frame.notice().isEmpty())
  <p class="notice good" role="status">${frame.notice()}</p>
@endif
@if(!frame.error().isEmpty())
  <p class="notice bad" role="alert"><strong>That did not work:</strong> ${frame.error()}</p>
@endif
