@import dev.onward.Parked
@import dev.onward.server.console.view.Body
@import dev.onward.server.console.view.Condition
@import dev.onward.server.console.view.Links
@import dev.onward.server.console.view.Show
@import java.util.List
@param List<Parked> items
<table id="deliveries">
  <thead><tr><th>Error and body</th><th>Subscription</th><th>Reason</th><th class="number">Parked</th></tr></thead>
  <tbody>
  @for(var item : items)
    <tr>
      <td class="lead"><a class="clip" href="${Links.parked(item.id())}">${Show.line(item.error().isBlank() ? "No error was given" : item.error())}</a><small><code class="clip">${Body.of(item.message()).line()}</code></small></td>
      <td><span class="name">${item.subscription() == null ? "–" : item.subscription()}</span><small>${Show.line(item.message().topic())}${item.message().key().map(key -> " · " + key).orElse("")}</small></td>
      <td>@template.part.badge(Condition.of(item.reason()))</td>
      <td class="number muted">@template.part.ago(item.parkedAt())</td>
    </tr>
  @endfor
  </tbody>
</table>
