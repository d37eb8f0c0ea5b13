const SECRET_NAME = new RegExp(
  `^(?:${[
    // Variables
    /\.env(?:[._-].*)?|.+\.env|env\.(?:local|dev(?:elopment)?|prod(?:uction)?|staging)|\.envrc(?:\..+)?|\.flaskenv|\.Renviron/,
    /\.dev\.vars(?:\..+)?|.+\.tfvars(?:\.json)?|.+\.tfstate(?:\.backup)?|\.secrets?(?:\.(?!baseline).+)?|secrets?\.(?:json|ya?ml|toml|ini|properties)/,
    // Tools' saved logins
    /[._]netrc|\.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|my(?:login)?\.cnf|s3cfg|boto|dockercfg|terraformrc|databrickscfg|authinfo)/,
    /\.vault[_-](?:token|pass.*)|kubeconfig|rclone\.conf|pgpass\.conf|\.?credentials(?:\.(?:json|toml|tfrc\.json))?|client_secret.*\.json|service[-_]?account.*\.json/,
    // What was typed at a prompt
    /\.\w+[_-]history|fish_history|\.(?:[rz]?history|histfile|dbshell|viminfo)/,
    // Keys
    /id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]+)?|.+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx)/,
  ]
    .map(({ source }) => source)
    .join("|")})$`,
  "i",
);
const MEANT_TO_SHARE =
  /(?:^|[._-])(?:example|sample|template|tmpl|dist|defaults?|schema|pub|public)(?:$|[._-])/i;

/** Whether a file of this name, given without its folder, usually holds secrets and so must not be published. */
export function isSecretFile(name: string): boolean {
  return SECRET_NAME.test(name) && !MEANT_TO_SHARE.test(name);
}
