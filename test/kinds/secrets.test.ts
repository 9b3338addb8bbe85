import { expect, test } from "vitest";
import { withoutSecrets } from "../../src/util/secrets.ts";

test.each([
  "postgres://k3s:S3CRET@db.example.com:5432/k3s",
  "https://user:S3CRET@with@example.com/x",
  "mysql://k3s:S3CRET@tcp(db:3306)/k3s",
  "k3s:S3CRET@tcp(db:3306)/k3s",
  "/hook?timeout=10s&access_token=S3CRET&x=1",
  "/blob?sv=2024&sig=S3CRET",
  "X-Amz-Signature=S3CRET",
  "Authorization: Bearer S3CRET",
  String.raw`\"Authorization\":[\"Basic S3CRET==\"]`,
  "exec?command=mysql&command=--password%3DS3CRET&stdout=true",
  "exec?command=psql&command=--password&command=S3CRET",
  String.raw`exec?command=mysql\u0026command=-pS3CRET`,
  "exec?command=sh&command=-c&command=curl+-u+admin%3AS3CRET+http%3A%2F%2Fx",
  "exec?command=env&command=DB_PASSWORD%3DS3CRET",
  "kubeadm join --token S3CRET --x",
  'FLAG: --oidc-client-secret="S3CRET"',
  '{"password":"S3CRET and more"}',
  String.raw`err="bad config: apiKey=\"S3CRET\""`,
  "token eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJ4In0.S3CRET",
  "-----BEGIN EC PRIVATE KEY-----\nS3CRET\n-----END EC PRIVATE KEY-----",
  "https://hooks.slack.com/services/T000/B000/S3CRET",
])("masks %s", (text) => {
  expect(withoutSecrets(text)).not.toContain("S3CRET");
  expect(withoutSecrets(text)).toContain("***");
});

test.each([
  "[invalid bearer token, service account token has expired]",
  'secret="shop/db-login" pod="shop/cart-0"',
  'unable to transform key "/registry/secrets/shop/db-login"',
  "--token-auth-file=/etc/kubernetes/tokens.csv",
  'Post "https://guard.policy.svc:443/check?timeout=10s": dial tcp 10.96.0.9:443',
  "alice@example.com cannot list secrets at https://10.0.0.1:6443/api",
  "system:serviceaccount:shop:cart",
])("leaves %s", (text) => {
  expect(withoutSecrets(text)).toBe(text);
});
