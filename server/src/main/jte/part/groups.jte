@import dev.onward.Parked
@import dev.onward.server.console.view.Condition
@import dev.onward.server.console.view.Links
@import dev.onward.server.console.view.Show
@import java.util.List
@param List<Parked.Group> groups
<table id="groups">
  <thead><tr><th>Cause</th><th>Subscription</th><th>Reason</th><th class="number">Count</th><th class="number">First</th><th class="number">Latest</th></tr></thead>
  <tbody>
  @for(var group : groups)
    <tr>
      <td class="lead"><a class="clip" href="${Links.group(group.subscription(), group.reason(), group.cause())}">${group.cause()}</a></td>
      <td class="name">${group.subscription() == null ? "–" : group.subscription()}</td>
      <td>@template.part.badge(Condition.of(group.reason()))</td>
      <td class="number name" data-label="Count">${Show.count(group.count())}</td>
      <td class="number muted" data-label="First">@template.part.ago(group.firstAt())</td>
      <td class="number muted" data-label="Latest">@template.part.ago(group.lastAt())</td>
    </tr>
  @endfor
  </tbody>
</table>
