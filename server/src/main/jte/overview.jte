@import dev.onward.Operations
@import dev.onward.SubscriptionStatus
@import dev.onward.server.console.view.Chart
@import dev.onward.server.console.view.Concern
@import dev.onward.server.console.view.Frame
@import dev.onward.server.console.view.Show
@import java.util.List
@param Frame frame
@param List<Concern> concerns
@param int moreConcerns
@param List<Chart> charts
@param List<SubscriptionStatus> busiest
@param int subscriptions
@param Operations.Health health
@template.part.page(frame = frame, title = "Overview", section = "Overview", content = @`
<div class="stack" id="live" data-live="/">
  <div class="heading">
    <div>
      <h1>Overview</h1>
      @if(health.ready())<p class="muted">${Show.count(health.published(), "message")} published · ${Show.count(subscriptions, "subscription")}</p>@endif
    </div>
    <div class="row">
      @if(frame.canPublish())<a class="button" href="/new/message">Send a test message</a>@endif
      @if(frame.canChange())<a class="button primary" href="/new/subscription">New subscription</a>@endif
    </div>
  </div>
  @if(subscriptions > 0 || !concerns.isEmpty())
    <section class="card" id="attention">
      @if(!concerns.isEmpty())<header><h2>Needs attention</h2>@if(moreConcerns > 0)<a href="/subscriptions?show=troubled">${Show.count(moreConcerns)} more</a>@endif</header>@endif
      <ul class="attention">
        @for(var concern : concerns)
          <li>
            <span class="mark ${concern.tone()}">@template.part.icon(concern.icon())</span>
            <div><h3>${concern.title()}</h3><small class="clip">${concern.detail()}</small></div>
            @if(!concern.link().isEmpty())<a class="button small" href="${concern.link()}">${concern.action()}</a>@endif
          </li>
        @else
          <li>
            <span class="mark good">@template.part.icon("good")</span>
            <div><h3>Nothing needs attention</h3><small>No delivery is parked or overdue, and no breaker is open.</small></div>
          </li>
        @endfor
      </ul>
    </section>
  @endif
  <div class="charts">
    @for(var chart : charts)
      <section class="card chart ${chart.tone()}">
        <h2>${chart.title()}</h2>
        <p class="figure">${chart.latest()} <small>${chart.unit()}</small></p>
        <svg viewBox="0 0 1000 100" preserveAspectRatio="none" role="img" aria-label="${chart.title()} over the last ${chart.span()}, with a peak of ${chart.peak()}">
          <path class="grid" d="M0 0H1000M0 50H1000M0 100H1000"/>
          <path class="area" d="${chart.area()}"/>
          <path class="line" d="${chart.line()}"/>
          @for(var point : chart.points())<rect x="${point.x() - 8}" width="16" height="100"><title>${point.label()}</title></rect>@endfor
        </svg>
        <p class="axis"><span>last ${chart.span()}</span><span>peak ${chart.peak()}</span></p>
      </section>
    @endfor
  </div>
  @if(subscriptions > 0)
    <section class="card">
      <header><h2>Subscriptions</h2><a href="/subscriptions">See all ${Show.count(subscriptions)}</a></header>
      @template.part.subscriptions(busiest)
    </section>
  @elseif(health.ready())
    <section class="card">@template.part.noSubscriptions(frame)</section>
  @endif
</div>
`)
