@import dev.onward.server.console.view.Field
@import dev.onward.server.console.view.Params
@import java.util.List
@param List<Field> fields
@param Params values
<div class="fields">
  @for(var field : fields)
    @template.part.field(field, values)
  @endfor
</div>
