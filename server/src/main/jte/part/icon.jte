@param String name
!{var path = switch (name) {
  case "Overview" -> "M3 12h4l3-8 4 16 3-8h4";
  case "Subscriptions" -> "M3 12h6l4-7h8M9 12h12M9 12l4 7h8";
  case "Parked" -> "M7 3h10a4 4 0 0 1 4 4v10a4 4 0 0 1-4 4H7a4 4 0 0 1-4-4V7a4 4 0 0 1 4-4M9.5 17V7h3.5a3 3 0 0 1 0 6H9.5";
  case "Messages" -> "M5 5h14a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2M3.5 7.5l8.5 6 8.5-6";
  case "Sources" -> "M12 3v11M7.5 9.5 12 14l4.5-4.5M4 15v3a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-3";
  case "Actions" -> "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 7.5V12l3 2";
  case "good" -> "m5 12.5 4.5 4.5L19 7.5";
  case "theme" -> "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5";
  case "leave" -> "M9 4H6a2 2 0 0 0-2 2v12a2 2 0 0 0 2 2h3M10 12h10M16 8l4 4-4 4";
  case "keys" -> "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 16.8v.1";
  default -> "M12 3.5 2.5 20h19zM12 10v4M12 17v.1";
};}
<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="${path}"/></svg>
