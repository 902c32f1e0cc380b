// The page of API tokens.

import { byId, copy, toast } from "./ui.js";

if (byId("secret")) {
  // Otherwise a reload would offer to post the form again, and make a second token.
  history.replaceState(null, "", location.href);
  byId("copy-secret").onclick = ({ target }) => copy(byId("secret").value, target).catch(toast);
}
