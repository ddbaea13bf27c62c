@import dev.onward.MessageStatus
@import dev.onward.State
@import dev.onward.server.console.view.Body
@import dev.onward.server.console.view.Condition
@import dev.onward.server.console.view.Event
@import dev.onward.server.console.view.Frame
@import dev.onward.server.console.view.Links
@import dev.onward.server.console.view.Show
@import java.util.List
@param Frame frame
@param String id
@param MessageStatus status
@param List<Event> events
@param boolean cancellable
!{var path = Links.message(id);}
@template.part.page(frame = frame, title = "Message " + id, section = "Messages", content = @`
<div class="heading"><div>
  <a class="crumb" href="/messages">Messages</a>
  <h1>${status == null ? "Message" : status.message().topic()}</h1>
  <code class="muted">${id}</code>
</div></div>
<div class="columns">
  <div class="stack" id="live" data-live="${path}">
    <section class="card" id="deliveries">
      <header><h2>Deliveries</h2>@if(cancellable && frame.canChange())<button class="button small danger" data-opens="#cancel">Cancel…</button>@endif</header>
      <ul class="attention">
        @if(status == null)
          <li class="muted">This message is not in the log: it is past the retention, or it was never accepted.</li>
        @else
          @for(var delivery : status.deliveries())
            <li>
              <div>
                <a class="name" href="${Links.subscription(delivery.subscription())}">${delivery.subscription()}</a>
                <small>· ${Show.count(delivery.attempts().size(), "attempt")}</small>
                @if(delivery.heldBy() != null)
                  <p class="muted">Waits for an earlier message of its key, <a class="mono" href="${Links.message(delivery.heldBy())}">${delivery.heldBy()}</a></p>
                @elseif(delivery.nextAttemptAt() != null)
                  <p class="muted">${delivery.state() == State.AWAITING ? "The wait for its callback ends" : "Due"} @template.part.ago(delivery.nextAttemptAt())</p>
                @endif
              </div>
              @template.part.badge(Condition.of(delivery.state()))
              @if(delivery.parkedId() != null)<a class="button small" href="${Links.parked(delivery.parkedId())}">${frame.canChange() ? "Repair" : "See why"}</a>@endif
            </li>
          @else
            <li class="muted">No delivery is stored. Either an inline or in-memory handler had this message, or no subscription matched; then a new one that matches gets it by default, until the retention ends and it is parked as unrouted.</li>
          @endfor
        @endif
      </ul>
    </section>
    <section class="card"><header><h2>Timeline</h2></header>@template.part.timeline(events)</section>
  </div>
  @if(status != null)
    <div class="stack">
      <section class="card"><header><h2>Details</h2></header><dl class="facts">@template.part.message(status.message())</dl></section>
      @template.part.body(body = Body.of(status.message()), title = "Body as published", download = path + "/body")
    </div>
  @endif
</div>
@if(frame.canChange())
  @template.part.dialog(frame = frame, id = "cancel", title = "Cancel its deliveries?", action = path + "/cancel", confirm = "Cancel deliveries", danger = true, content = @`
    <p class="muted">Those that are waiting, scheduled or retrying end here, for every subscription. An attempt in progress may succeed, but is not retried.</p>
  `)
@endif
`)
