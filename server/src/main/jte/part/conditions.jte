@import dev.onward.server.console.view.Params
@param Params filter
@param boolean removable = false
<div class="row">
  @for(var each : filter.entries())
    @if(removable)
      <a class="chip" title="Remove this filter" href="${filter.without(each).link("/parked")}"><span class="muted">${each.getKey()}</span> ${each.getValue()}</a>
    @else
      <span class="chip"><span class="muted">${each.getKey()}</span> ${each.getValue()}</span>
    @endif
  @endfor
</div>
