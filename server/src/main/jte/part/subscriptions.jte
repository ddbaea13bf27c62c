@import dev.onward.Parked
@import dev.onward.State
@import dev.onward.SubscriptionStatus
@import dev.onward.server.console.view.Condition
@import dev.onward.server.console.view.Links
@import dev.onward.server.console.view.Show
@import java.util.List
@param List<SubscriptionStatus> items
<table>
  <thead><tr><th>Subscription</th><th>State</th><th>Target</th><th class="number">Backlog</th><th class="number">Oldest</th><th class="number">Parked</th><th class="number">Delivered</th></tr></thead>
  <tbody>
  @for(var item : items)
    !{var name = item.subscription().name();}
    <tr>
      <td class="lead"><a href="${Links.subscription(name)}">${name}</a><small><span class="clip">${String.join(", ", item.subscription().topics())}</span></small></td>
      <td>@template.part.badge(Condition.of(item))</td>
      <td class="muted">${item.subscription().target().type()}</td>
      <td class="number" data-label="Backlog">${Show.count(item.unfinished())}</td>
      <td class="number" data-label="Oldest">${item.oldestWaiting() == null ? "–" : Show.age(item.oldestWaiting())}</td>
      <td class="number" data-label="Parked">@if(item.count(State.PARKED) > 0)<a class="toned bad" href="${Links.parkedOf(name)}">${Show.count(item.count(State.PARKED))}</a>@else 0 @endif</td>
      <td class="number" data-label="Delivered">${Show.count(item.count(State.DELIVERED))}</td>
    </tr>
  @endfor
  </tbody>
</table>
