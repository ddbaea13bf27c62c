@import gg.jte.Content
@param String title
@param Content content
<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title} · Onward</title>
  <link rel="icon" href="/assets/icon.svg">
  <link rel="stylesheet" href="/assets/frame.css">
  <link rel="stylesheet" href="/assets/parts.css">
  <script src="/assets/console.js"></script>
</head>
<body>
${content}
</body>
</html>
