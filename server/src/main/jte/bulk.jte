@import dev.onward.Parked
@import dev.onward.server.console.view.Field
@import dev.onward.server.console.view.Frame
@import dev.onward.server.console.view.Params
@import dev.onward.server.console.view.Show
@import java.util.List
@param Frame frame
@param String verb
@param Params asked
@param Params filter
@param long count
@param List<Parked> sample
@param Field newKey
!{var retry = verb.equals("retry");}
!{var title = (retry ? "Retry " : "Discard ") + Show.deliveries(count);}
@template.part.page(frame = frame, title = title, section = "Parked", content = @`
<div class="heading"><div>
  <a class="crumb" href="${asked.link("/parked")}">Parked</a>
  <div class="row"><h1>${title}?</h1><span class="badge info">Dry run</span></div>
  <p class="muted">Nothing has changed yet. What is parked after this dry run is left alone.</p>
</div></div>
<form class="card" method="post" action="${filter.link("/parked/bulk/" + verb)}">
  @template.part.csrf(frame)
  <input type="hidden" name="count" value="${count}">
  <div class="inside">
    @template.part.conditions(filter)
    @if(retry)
      <p>They go back oldest first, in small steps, with fresh attempts. Each subscription's rate and concurrency still hold, so its target is not flooded.</p>
      @template.part.field(newKey, Params.NONE)
    @else
      <p class="notice bad"><strong>This cannot be undone.</strong> They are never delivered. To keep a copy, <a href="${filter.link("/parked/export")}">export them</a> first.</p>
    @endif
  </div>
  <footer><div class="row"><button class="button primary ${retry ? "" : "danger"}">${title}</button><a class="button" href="${asked.link("/parked")}">Go back</a></div></footer>
</form>
<section class="card">
  <header><h2>${count > sample.size() ? "The newest " + sample.size() : "The deliveries"}</h2></header>
  @template.part.parked(sample)
</section>
`)
