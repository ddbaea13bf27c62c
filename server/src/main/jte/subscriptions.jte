@import dev.onward.Page
@import dev.onward.SubscriptionStatus
@import dev.onward.server.console.view.Frame
@import dev.onward.server.console.view.Params
@param Frame frame
@param Params query
@param Page<SubscriptionStatus> page
@template.part.page(frame = frame, title = "Subscriptions", section = "Subscriptions", content = @`
<div class="heading">
  <div><h1>Subscriptions</h1><p class="muted">Each has its own backlog, retries and limits.</p></div>
  @if(frame.canChange())<a class="button primary" href="/new/subscription">New subscription</a>@endif
</div>
<form class="search" role="search" action="/subscriptions">
  <input type="search" name="q" value="${query.get("q")}" placeholder="Search by name or topic" aria-label="Search by name or topic">
  <select name="show" aria-label="Which subscriptions">
    <option value="">All</option>
    <option value="troubled" selected="${query.has("show")}">Needing attention</option>
  </select>
  <button class="button">Search</button>
</form>
<section class="card" id="live" data-live="${frame.address()}">
  @if(!page.items().isEmpty())
    @template.part.subscriptions(page.items())
  @elseif(query.isEmpty())
    @template.part.noSubscriptions(frame)
  @else
    @template.part.empty(icon = "Subscriptions", title = "No subscription matches", content = @`<a href="/subscriptions">Show all</a>`)
  @endif
  @template.part.pager(path = "/subscriptions", query = query, page = page)
</section>
`)
