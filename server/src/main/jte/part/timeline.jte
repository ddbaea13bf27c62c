@import dev.onward.server.console.view.Body
@import dev.onward.server.console.view.Event
@import dev.onward.server.console.view.Show
@import java.util.List
@param List<Event> events
<ol class="timeline">
  @for(var event : events)
    <li class="${event.tone()}">
      <div class="row">
        <h3>${event.title()}</h3><small>${event.note()}</small>
        <time datetime="${event.at().toString()}" title="${Show.ago(event.at())}">${Show.time(event.at())}</time>
      </div>
      @if(event.detail() != null && !event.detail().isBlank())<pre>${event.detail()}</pre>@endif
      @if(event.original() != null)
        <details class="original">
          <summary>The message before this edit</summary>
          <pre>${Show.envelope(event.original())}${Body.of(event.original()).preview()}</pre>
          <a class="button small" href="${event.download()}">Download its body</a>
        </details>
      @endif
    </li>
  @endfor
</ol>
