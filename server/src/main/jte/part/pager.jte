@import dev.onward.Page
@import dev.onward.server.console.view.Params
@param String path
@param Params query
@param Page<?> page
@param String summary = ""
@if(page.next() != null || query.has("after") || !summary.isEmpty())
  <footer>
    <small>${summary}</small>
    <div class="row">
      @if(query.has("after"))
        <a class="button small" href="${query.without("after").link(path)}">First page</a>
      @endif
      @if(page.next() != null)
        <a class="button small" rel="next" href="${query.with("after", page.next()).link(path)}">Next page</a>
      @endif
    </div>
  </footer>
@endif
