@import dev.onward.server.console.view.Condition
@param Condition condition
<span class="badge ${condition.tone()}">${condition.label()}</span>
