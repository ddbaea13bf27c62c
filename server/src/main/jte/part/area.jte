@param String name
@param String text
@param String example = ""
@param int rows = 2
<%-- A browser drops one line break after the opening tag, so the text's own must come second. --%>
<textarea name="${name}" rows="${Math.max(rows, Math.min(20, text.lines().count() + text.length() / 80))}" placeholder="${example}" autocomplete="off" autocapitalize="off" spellcheck="false">${"\n" + text}</textarea>
