//! Only the members of a cluster can call its services.

use std::{
    fs::{self, File},
    os::unix::fs::PermissionsExt,
    process::Command,
};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use tessera_runtime::{
    grpc::Trust,
    registry::{Registry, RemoteRegistry},
    settings,
};

use crate::{
    harness::{CLUSTER_SECRET, Cluster, Sandbox, eventually},
    player::Player,
    refusals::check,
    service::Service,
};

const DEV: &str = "dev --map open.map --monsters 0 --zone-nodes 1";
const SECRET_FILE: &str = "tessera-data/cluster-secret";
const WRONG_SECRET: &str = "the-secret-of-another-cluster";

fn sandbox() -> Sandbox {
    Sandbox::new().with_open_map(16, 16)
}

fn made_secret(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.path(SECRET_FILE)).unwrap().trim().into()
}

/// Writes a new authority as `NAME.ca`, and a certificate of it as `NAME.crt` and `NAME.key`.
fn with_certificate(sandbox: Sandbox, name: &str) -> Sandbox {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let (member, key) =
        (CertificateParams::new(["tessera".into()]).unwrap(), KeyPair::generate().unwrap());
    sandbox
        .with(&format!("{name}.ca"), &format!("\u{feff}{}", authority.pem().replace('\n', "\r\n")))
        .with(&format!("{name}.crt"), &member.signed_by(&key, &authority).unwrap().pem())
        .with(&format!("{name}.key"), &key.serialize_pem())
}

fn over_tls(mut command: Command, [certificate, key, authority]: [&str; 3]) -> Command {
    command
        .env("TESSERA_CLUSTER__TLS_CERTIFICATE", certificate)
        .env("TESSERA_CLUSTER__TLS_KEY", key)
        .env("TESSERA_CLUSTER__TLS_CA", authority);
    command
}

#[test]
fn no_service_starts_without_a_good_secret() {
    let sandbox = sandbox().with("short", "sesame\n");
    let service = |words: &str| sandbox.bare_command(&format!("{words} --registry 127.0.0.1:1"));
    for role in ["gateway", "zone-node", "pathfind-node", "db-worker"] {
        check(&mut service(role), 2, "cluster.secret is not set: give every service the same");
    }
    check(&mut service("zone-node --secret-file short"), 2, "cluster.secret: expected 16 to");
    check(&mut service("zone-node --secret-file absent"), 2, "cluster.secret_file: absent: ");
    check(&mut sandbox.command("dev --port 0 --secret-file short"), 2, "cluster.secret and ");
}

#[test]
fn dev_makes_its_secret_once_and_a_service_started_beside_it_finds_it() {
    let sandbox = sandbox();
    drop(Cluster::spawn(&sandbox, &mut sandbox.bare_command(DEV)));
    let secret = made_secret(&sandbox);
    assert_eq!(sandbox.path(SECRET_FILE).metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let mut dev = sandbox.bare_command(DEV);
    let cluster = Cluster::spawn(&sandbox, dev.env("TESSERA_TELEMETRY__LOG", "debug"));
    assert_eq!(made_secret(&sandbox), secret);
    for role in ["zone-node", "gateway --port 0"] {
        let words = format!("{role} --registry {}", cluster.addresses("registry")[0]);
        let added = Service::spawn_as_it_is(&mut sandbox.bare_command(&words));
        cluster.nodes_when("it joins", |all| all.iter().any(|it| it.pid == added.pid()));
    }
    for part in ["cmdline", "environ"] {
        let child = cluster.nodes().into_iter().find(|node| node.role == "db-worker").unwrap();
        let shown = fs::read(format!("/proc/{}/{part}", child.pid)).unwrap();
        assert!(!String::from_utf8_lossy(&shown).contains(&secret));
    }
    assert!(!cluster.log().is_empty() && !cluster.log().contains(&secret));
}

#[test]
fn a_service_with_another_secret_is_kept_out_and_says_why() {
    let sandbox = sandbox();
    let cluster = Cluster::start(&sandbox, DEV);
    let mut command = sandbox.command("zone-node --registry");
    command.arg(cluster.addresses("registry")[0]).env("TESSERA_CLUSTER__SECRET", WRONG_SECRET);
    let stranger = Service::spawn(command.stderr(File::create(sandbox.path("log")).unwrap()));
    let log = eventually("it warns", || {
        let log = fs::read_to_string(sandbox.path("log")).unwrap();
        log.contains("differ in cluster.secret").then_some(log)
    });
    assert!(!log.contains(WRONG_SECRET) && !log.contains(CLUSTER_SECRET));
    assert!(cluster.nodes().iter().all(|node| node.pid != stranger.pid()));
}

#[test]
fn under_mutual_tls_the_secret_is_not_enough() {
    let sandbox = with_certificate(with_certificate(sandbox(), "own"), "other");
    let own = ["own.crt", "own.key", "own.ca"];
    let cluster = Cluster::spawn(&sandbox, &mut over_tls(sandbox.command(DEV), own));
    Player::enter(cluster.game(), "Ada").stroll();

    let is_served = |files: Option<[&str; 3]>| {
        let [tls_certificate, tls_key, tls_ca] =
            [0, 1, 2].map(|index| files.map(|files| sandbox.path(files[index])));
        let secret = Some(CLUSTER_SECRET.to_owned().into());
        let settings =
            settings::Cluster { secret, tls_certificate, tls_key, tls_ca, ..Default::default() };
        let (trust, address) = (Trust::load(&settings).unwrap(), cluster.addresses("registry")[0]);
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let registry = RemoteRegistry::new(address.parse().unwrap(), &trust).unwrap();
            registry.exchange(None).await.is_ok()
        })
    };
    eventually("a member is served", || is_served(Some(own)).then_some(()));
    assert!(!is_served(None), "a caller with no TLS");
    assert!(
        !is_served(Some(["other.crt", "other.key", "own.ca"])),
        "a caller of another authority"
    );
    assert!(!is_served(Some(["own.crt", "own.key", "other.ca"])), "a server of another authority");
}

#[test]
fn certificates_that_cannot_work_are_refused_at_the_start() {
    let sandbox = with_certificate(with_certificate(sandbox(), "own"), "other");
    let dev = || sandbox.command(&format!("{DEV} --port 0"));
    let all = "cluster.tls_certificate, cluster.tls_key and cluster.tls_ca";
    check(dev().env("TESSERA_CLUSTER__TLS_CA", "own.ca"), 2, &format!("{all} must all be set"));
    check(&mut over_tls(dev(), ["own.crt", "absent", "own.ca"]), 1, "absent (cluster.tls_key): ");
    for files in [["own.crt", "other.key", "own.ca"], ["own.crt", "own.key", "open.map"]] {
        check(&mut over_tls(dev(), files), 1, &format!("{all} are not"));
    }
}

#[test]
#[ignore = "needs grpcurl"]
fn a_stock_client_is_served_by_every_inner_service_with_the_secret_and_by_none_without() {
    let sandbox = sandbox();
    let cluster = Cluster::spawn(&sandbox, &mut sandbox.bare_command(DEV));
    let secret = made_secret(&sandbox);
    let grpcurl = |secret: Option<&str>, words: &str| {
        let header = secret.map(|secret| format!("-H=authorization: Bearer {secret}"));
        let mut command = Command::new("grpcurl");
        command.arg("-plaintext").args(header).args(words.split(' ')).current_dir(sandbox.path(""));
        let output = command.output().expect("grpcurl is not installed");
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let nodes = cluster.nodes();
    let address_of = |role| &*nodes.iter().find(|node| node.role == role).unwrap().address;
    for (address, method, answer) in [
        (cluster.addresses("registry")[0], "RegistryService/Exchange", "ROLE_ZONE_NODE"),
        (address_of("db-worker"), "StoreService/Decide", "timeMs"),
        (address_of("pathfind-node"), "PathService/FindPaths", "{}"),
        (address_of("zone-node"), "ZoneService/Play", "tessera-from must be an id"),
    ] {
        let member = |words: &str| grpcurl(Some(&secret), words);
        assert!(member(&format!("{address} grpc.health.v1.Health/Check")).contains("\"SERVING\""));
        let request = match method {
            "PathService/FindPaths" => r#"{"edition":1}"#,
            "StoreService/Decide" => r#"{"jobs":[{"survey":{}}]}"#,
            _ => "{}",
        };
        let answered = member(&format!("-d {request} {address} tessera.cluster.v1.{method}"));
        assert!(answered.contains(answer), "{method}: {answered}");

        // With the descriptions in a file, a stranger gets as far as calling each method.
        member(&format!("-protoset-out all.protoset {address} describe"));
        let services = member(&format!("{address} list"));
        let methods = services.lines().map(|service| member(&format!("{address} list {service}")));
        let methods = String::from_iter(methods);
        assert!(methods.contains(&method.replace('/', ".")), "{methods}");
        let calls = methods.lines().map(|it| format!("-protoset all.protoset {address} {it}"));
        for call in calls.chain([format!("{address} list")]) {
            for secret in [None, Some(WRONG_SECRET)] {
                let refusal = grpcurl(secret, &call);
                assert!(refusal.contains("Unauthenticated"), "{call}: {refusal}");
            }
        }
    }
}
