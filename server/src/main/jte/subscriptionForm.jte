@import dev.onward.server.console.view.Field
@import dev.onward.server.console.view.Frame
@import dev.onward.server.console.view.Links
@import dev.onward.server.console.view.Params
@import java.util.List
@param Frame frame
@param String name
@param Params values
@param List<Field> routing
@param List<Field> target
@param List<Field> retry
@param List<Field> limits
!{var title = name.isEmpty() ? "New subscription" : "Edit " + name;}
!{var back = name.isEmpty() ? "/subscriptions" : Links.subscription(name);}
@template.part.page(frame = frame, title = title, section = "Subscriptions", content = @`
<div class="heading"><div>
  <a class="crumb" href="${back}">${name.isEmpty() ? "Subscriptions" : name}</a>
  <h1>${title}</h1>
  <p class="muted">${name.isEmpty() ? "A name, topics and a target are enough. An empty field takes its default." : "The backlog is kept. A masked value keeps what is stored, unless the URL's host changes."}</p>
</div></div>
<form class="stack measure" method="post" action="${name.isEmpty() ? "/new/subscription" : back + "/edit"}">
  @template.part.csrf(frame)
  <section class="card"><header><h2>What it takes</h2></header><div class="inside">@template.part.fields(routing, values)</div></section>
  <section class="card"><header><h2>Where it delivers</h2></header><div class="inside">@template.part.fields(target, values)</div></section>
  <details open="${!name.isEmpty() || !frame.error().isEmpty()}">
    <summary>Retries, order and limits</summary>
    <div class="stack">
      <section class="card"><header><h2>When an attempt fails</h2></header><div class="inside">@template.part.fields(retry, values)</div></section>
      <section class="card"><header><h2>Order and limits</h2></header><div class="inside">@template.part.fields(limits, values)</div></section>
    </div>
  </details>
  <div class="row"><button class="button primary">${name.isEmpty() ? "Create subscription" : "Save changes"}</button><a class="button" href="${back}">Cancel</a></div>
</form>
`)
