@import dev.onward.server.console.view.Field
@import dev.onward.server.console.view.Params
@param Field field
@param Params values
!{var value = values.get(field.name());}
@if(field.kind() == Field.Kind.CHECK)
  <label class="check" data-types="${field.types()}">
    <input type="checkbox" name="${field.name()}" value="true" checked="${value.equals("true")}">
    ${field.label()}<small>${field.hint()}</small>
  </label>
@else
  <label class="field ${field.wide() ? "wide" : ""}" data-types="${field.types()}">
    ${field.label()}
    @if(field.kind() == Field.Kind.CHOICE)
      <select name="${field.name()}">
        @for(var choice : field.choices(value))
          <option value="${choice}" selected="${choice.equals(value)}">${choice.isEmpty() ? "any" : choice}</option>
        @endfor
      </select>
    @elseif(field.kind() == Field.Kind.AREA)
      @template.part.area(name = field.name(), text = value, example = field.example())
    @else
      <input name="${field.name()}" value="${value}" placeholder="${field.example()}" autocomplete="off" autocapitalize="off" spellcheck="false">
    @endif
    @if(!field.hint().isEmpty())<small>${field.hint()}</small>@endif
  </label>
@endif
