@import gg.jte.Content
@param String icon
@param String title
@param Content content
<div class="empty">
  <span class="mark info">@template.part.icon(icon)</span>
  <h2>${title}</h2>
  ${content}
</div>
