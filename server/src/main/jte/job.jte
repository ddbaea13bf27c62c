@import dev.onward.Parked
@import dev.onward.server.console.view.Frame
@import dev.onward.server.console.view.Job
@import dev.onward.server.console.view.Links
@import dev.onward.server.console.view.Show
@param Frame frame
@param Job job
<%-- Read before the rest, so that a page that has stopped refreshing shows how the job ended. --%>
!{var running = job.isRunning();}
!{var condition = job.condition();}
@template.part.page(frame = frame, title = "Bulk " + job.verb(), section = "Parked", content = @`
<div class="stack measure" id="live" data-live="${running ? job.path() : null}">
  <div class="heading"><div>
    <a class="crumb" href="/parked">Parked</a>
    <div class="row"><h1>Bulk ${job.verb()}</h1>@template.part.badge(condition)</div>
    <p class="muted">Started by ${job.actor()}. It goes on if you close this page.</p>
  </div></div>
  <section class="card">
    <div class="inside">
      <p class="figure" id="progress">${Show.count(job.done())} <small>of ${Show.deliveries(job.total())}</small></p>
      <progress class="${condition.tone()}" value="${job.done()}" max="${Math.max(1, job.total())}" aria-labelledby="progress"></progress>
      <p role="status">${condition.meaning()}</p>
      @template.part.conditions(job.filter())
    </div>
    <footer><div class="row">
      @if(running && frame.canChange())@template.part.button(frame, job.path() + "/stop", "Stop")@endif
      <a class="button" href="/parked">See what is parked</a>
      <a class="button" href="${job.filter().has("subscription") ? Links.subscription(job.filter().get("subscription")) : "/"}">Watch the deliveries</a>
    </div></footer>
  </section>
</div>
`)
