@import dev.onward.Parked
@import dev.onward.State
@import dev.onward.SubscriptionStatus
@import dev.onward.server.console.view.Condition
@import dev.onward.server.console.view.Field
@import dev.onward.server.console.view.Frame
@import dev.onward.server.console.view.Links
@import dev.onward.server.console.view.Params
@import dev.onward.server.console.view.Show
@import java.util.List
@import java.util.Map
@param Frame frame
@param SubscriptionStatus status
@param List<Parked.Group> groups
@param Map<String, String> routing
@param Map<String, String> policy
@param List<Field> replay
!{var name = status.subscription().name();}
!{var path = Links.subscription(name);}
!{var condition = Condition.of(status);}
!{var inCode = status.subscription().target().type().equals("java");}
@template.part.page(frame = frame, title = name, section = "Subscriptions", content = @`
<div class="stack" id="live" data-live="${path}">
  <div class="heading">
    <div>
      <a class="crumb" href="/subscriptions">Subscriptions</a>
      <div class="row"><h1>${name}</h1>@template.part.badge(condition)</div>
    </div>
    <div class="row">
      @if(frame.canPublish())<a class="button" href="${Links.testMessage(status.subscription())}">Send a test message</a>@endif
      @if(frame.canChange())
        @template.part.button(frame, path + (status.paused() ? "/resume" : "/pause"), status.paused() ? "Resume" : "Pause")
        <button class="button" data-opens="#replay">Replay…</button>
        @if(!inCode)
          <a class="button" href="${path}/edit">Edit</a>
          <button class="button danger" data-opens="#delete">Delete…</button>
        @endif
      @endif
    </div>
  </div>
  <p class="notice ${condition.tone()}" hidden="${condition.meaning().isEmpty()}">${condition.meaning()}</p>
  <dl class="card stats">
    @for(var state : State.values())
      !{var count = status.count(state);}
      @if(count > 0 || !List.of(State.AWAITING, State.DROPPED, State.CANCELLED).contains(state))
        <div><dt>${Condition.of(state).label()}</dt><dd class="figure" id="${Show.word(state)}">@if(state == State.PARKED && count > 0)<a class="toned bad" href="${Links.parkedOf(name)}">${Show.count(count)}</a>@else${Show.count(count)}@endif</dd></div>
      @endif
    @endfor
    <div><dt>Oldest waiting</dt><dd class="figure">${status.oldestWaiting() == null ? "–" : Show.age(status.oldestWaiting())}</dd></div>
    <div><dt>Breaker</dt><dd class="figure" id="breaker">${status.subscription().breaker() ? Show.word(status.breaker()) : "off"}</dd></div>
  </dl>
  @if(status.lastError() != null)
    <section class="card">
      <header><h2>Latest error</h2><small>${Show.count(status.failedAttempts(), "failed attempt")} in all</small></header>
      <div class="inside"><pre class="bad" tabindex="0">${status.lastError()}</pre></div>
    </section>
  @endif
  @if(!groups.isEmpty())
    <section class="card">
      <header><h2>Parked, by cause</h2><a href="${Links.parkedOf(name)}">See all</a></header>
      @template.part.groups(groups)
    </section>
  @endif
</div>
<div class="columns">
  <section class="card">
    <header><h2>Topics and target</h2></header>
    @template.part.facts(routing)
    @if(inCode)<footer><small>A Java application defines and delivers this subscription. Change it in that application's code; its deliveries wait while the application is down.</small></footer>@endif
  </section>
  <section class="card"><header><h2>Policy</h2></header>@template.part.facts(policy)</section>
</div>
@if(frame.canChange())
  @template.part.dialog(frame = frame, id = "replay", title = "Replay to " + name, action = path + "/replay", confirm = "Replay", content = @`
    <p class="muted">Delivers again the kept messages of a time range, behind the backlog and within the subscription's limits. No other subscription gets them.</p>
    @template.part.fields(replay, Params.NONE)
  `)
  @if(!inCode)
    @template.part.dialog(frame = frame, id = "delete", title = "Delete " + name + "?", action = path + "/delete", confirm = "Delete", danger = true, content = @`
      <p class="muted">This cannot be undone. To stop deliveries for a while, pause it.</p>
      <label class="check"><input type="checkbox" name="force" value="true">Also delete its unfinished and parked deliveries<small>Without this, it is deleted only if it has none.</small></label>
    `)
  @endif
@endif
`)
