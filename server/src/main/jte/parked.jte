@import dev.onward.Page
@import dev.onward.Parked
@import dev.onward.server.console.view.Field
@import dev.onward.server.console.view.Frame
@import dev.onward.server.console.view.Job
@import dev.onward.server.console.view.Params
@import dev.onward.server.console.view.Show
@import java.util.List
@param Frame frame
@param Params query
@param Params filter
@param List<Field> fields
@param List<Parked.Group> groups
@param Page<Parked> page
@param String total
@param List<Job> jobs
!{var found = !page.items().isEmpty();}
@template.part.page(frame = frame, title = "Parked", section = "Parked", content = @`
<div class="heading">
  <div><h1>Parked</h1><p class="muted">Deliveries that were given up on, kept whole until you retry or discard them.</p></div>
  @if(found)
    <div class="row">
      <a class="button" href="${filter.link("/parked/export")}">Export</a>
      @if(frame.canChange())
        <a class="button danger" href="${filter.link("/parked/bulk/discard")}">Discard ${filter.isEmpty() ? "all" : "these"}…</a>
        <a class="button primary" href="${filter.link("/parked/bulk/retry")}">Retry ${filter.isEmpty() ? "all" : "these"}…</a>
      @endif
    </div>
  @endif
</div>
@for(var job : jobs)
  <p class="notice info">${job.actor()} is running a bulk ${job.verb()}: ${Show.count(job.done())} of ${Show.count(job.total())}. <a href="${job.path()}">Follow it</a></p>
@endfor
<form class="card inside" role="search" action="/parked">
  <div class="search">
    <input type="search" name="q" value="${query.get("q")}" placeholder="Text in a body or error" aria-label="Literal text in a body or an error">
    <button class="button">Search</button>
  </div>
  @if(!filter.isEmpty())@template.part.conditions(filter, true)@endif
  <details open="${!frame.error().isEmpty()}">
    <summary>More filters</summary>
    <div class="stack">
      @template.part.fields(fields, query)
      @for(var each : filter.repeats())<input type="hidden" name="${each.getKey()}" value="${each.getValue()}">@endfor
      <div class="row"><button class="button">Apply filters</button><a href="/parked">Clear all</a></div>
    </div>
  </details>
</form>
@if(!groups.isEmpty())
  <section class="card">
    <header><h2>By cause</h2><small>Errors that differ only in ids or numbers fall together.</small></header>
    @template.part.groups(query.has("groups") ? groups : groups.subList(0, Math.min(20, groups.size())))
    @if(groups.size() > 20 && !query.has("groups"))<footer><a href="${query.with("groups", "all").link("/parked")}">Show the ${Show.count(groups.size())} largest groups</a></footer>@endif
  </section>
@endif
@if(found || page.next() != null)
  <section class="card">
    <header><h2 id="total">${total}</h2><small>Newest first</small></header>
    @template.part.parked(page.items())
    @template.part.pager(path = "/parked", query = query, page = page)
  </section>
@elseif(frame.error().isEmpty())
  <section class="card">
    @if(query.isEmpty())
      @template.part.empty(icon = "good", title = "Nothing is parked", content = @`<p>A delivery lands here when its target rejects it, its attempts run out, it expires or no subscription takes it. You can then read the error, fix the body and send it again, alone or with all that share its cause.</p>`)
    @else
      @template.part.empty(icon = "Parked", title = "No parked delivery matches", content = @`<p>A delivery must meet every filter. Remove one above, or <a href="/parked">see all</a>.</p>`)
    @endif
  </section>
@endif
`)
