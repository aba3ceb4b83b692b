// This page answers a form, so Back or Reload would offer to send that form again. They open the form's own page instead.
if (document.referrer.startsWith(`${location.origin}/`)) history.replaceState(null, "", document.referrer);
