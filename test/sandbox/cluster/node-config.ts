import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The node's address, which exists only inside the cluster's network namespace. */
export const NODE_ADDRESS = '10.244.0.1';
export const API_SERVICE_ADDRESS = '10.96.0.1';
export const PAUSE_IMAGE = 'localhost/pause:1';

/** Writes the settings of containerd and its network plugins, and returns the path of the former. */
export function writeContainerdConfig(dir: string, pluginDir: string): string {
  const bridge = {
    type: 'bridge',
    bridge: 'cni0',
    isGateway: true,
    ipam: {
      type: 'host-local',
      dataDir: join(dir, 'ipam'),
      ranges: [[{ subnet: '10.244.0.0/24' }]],
      routes: [{ dst: '0.0.0.0/0' }],
    },
  };
  mkdirSync(join(dir, 'cni'));
  writeFileSync(join(dir, 'cni/10.conflist'), JSON.stringify({ cniVersion: '1.0.0', name: 'pods', plugins: [bridge] }));
  const file = join(dir, 'containerd.toml');
  writeFileSync(
    file,
    `version = 2
root = "${dir}/containerd"
[plugins."io.containerd.internal.v1.opt"]
  path = "${dir}/opt"
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "${PAUSE_IMAGE}"
  disable_cgroup = true
  disable_apparmor = true
  restrict_oom_score_adj = true
[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = "${pluginDir}"
  conf_dir = "${dir}/cni"
`,
  );
  return file;
}

export function writeKubeletConfig(dir: string): string {
  const file = join(dir, 'kubelet.json');
  const config = {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
    authorization: { mode: 'AlwaysAllow' },
    cgroupsPerQOS: false,
    enforceNodeAllocatable: [],
    failSwapOn: false,
    makeIPTablesUtilChains: false,
    // Measuring each pod's disk use costs CPU, and nothing here is evicted.
    localStorageCapacityIsolation: false,
    volumePluginDir: join(dir, 'volume-plugins'),
    resolvConf: '',
    imageGCHighThresholdPercent: 100,
    evictionHard: { 'memory.available': '0%', 'nodefs.available': '0%', 'imagefs.available': '0%' },
    containerRuntimeEndpoint: 'unix:///run/containerd/containerd.sock',
  };
  writeFileSync(file, JSON.stringify(config));
  return file;
}
