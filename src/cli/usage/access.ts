import { Option } from "commander";
import { TOKEN_SCOPES } from "../../shared/control/scopes.ts";
import { link, viewerToken } from "../commands/links.ts";
import { createToken, createWorkspace, listTokens, revokeToken } from "../commands/tokens.ts";
import { type Definer, wholeNumber } from "./define.ts";

export function addAccessCommands({ clientCommand, dashboardCommand, client }: Definer): void {
  dashboardCommand("link", "print a dashboard's link", ["orders", "orders --rotate"])
    .option("--rotate", "replace it, which ends the old link and all viewer tokens")
    .action((slug, options) => link(client(options), slug, options));

  dashboardCommand("viewer-token", "print a signed link whose filters its reader can't lift", [
    "orders region=eu region=us --expires-in 86400",
  ])
    .argument("[filters...]", "each DIMENSION=MEMBER; repeat a dimension for several members")
    .option("--expires-in <seconds>", "a year at most", wholeNumber, 3600)
    .action((slug, pairs, options) => viewerToken(client(options), slug, pairs, options));

  clientCommand("tokens", "list the workspace's tokens", [""]).action((options) => listTokens(client(options)));

  clientCommand("create-token", "make a token for this workspace", ["assistant", "dbt --scope refresh"])
    .argument("<name>", "who or what will use it")
    .addOption(
      new Option("--scope <scope>", "refresh suits dbt and CI, and embed a server that embeds")
        .choices(TOKEN_SCOPES)
        .default("author"),
    )
    .action((name, options) => createToken(client(options), name, options));

  clientCommand("revoke-token", "end a token", ["ID"])
    .argument("<id>", 'as "islet tokens" lists it')
    .action((id, options) => revokeToken(client(options), id));

  clientCommand("create-workspace", "make a workspace and its first token (admin)", ["finance"])
    .argument("<name>", "what to call it")
    .action((name, options) => createWorkspace(client(options), name));
}
