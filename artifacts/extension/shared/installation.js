// Ecolink rewrites this file as it installs the extension.
export const SERVE_COMMAND = "ecolink serve";
