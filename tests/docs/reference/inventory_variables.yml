---
# The variables of known_variables.READ that no role declares, by section of docs/variables.md.
cluster:
  upstream_dns_servers: Where outside names go. By default, each node's own upstreams
  coredns_external_zones, nodelocaldns_external_zones: Zones with servers of their own, for CoreDNS and for NodeLocal DNSCache
  dns_etchosts: Static records, as in `/etc/hosts`
  dns_domain, cluster_name: The cluster domain. `dns_domain` wins
  kube_service_addresses, kube_pods_subnet, kube_service_addresses_ipv6, kube_pods_subnet_ipv6: The subnets. No upstream may lie in them
  ipv4_stack, ipv6_stack, enable_dual_stack_networks: The address families
  skydns_server: The address of the DNS Service
  enable_nodelocaldns, nodelocaldns_ip: Whether there is a node cache, and its address
  cloud_provider, external_cloud_provider: Whether nodes wait for a cloud controller, and for which
  external_openstack_auth_url: Keystone's URL, which OpenStack's cloud controller must resolve
  apiserver_loadbalancer_domain_name, supplementary_addresses_in_ssl_keys: Names of the API server, which the cluster domain must not hide
  kube_image_repo, gcr_image_repo, docker_image_repo, quay_image_repo: Registries, whose names nodes must resolve
  ip, ip6, access_ip, access_ip6, ansible_host: Each node's addresses, so that a forward to a resolver on it can be followed

kubespray:
  dns_mode, manual_dns_server, deploy_coredns: Which cluster DNS is installed, or the server that stands in for it
  skydns_server_secondary: The second DNS Service's address, under `coredns_dual`
  resolvconf_mode: Whether Kubespray rewrites each host's resolver settings
  nameservers, cloud_resolver, searchdomains: The servers and search domains that it then adds
  disable_host_nameservers: Whether it then drops the host's own servers
  systemd_resolved_disable_stub_listener: Whether it turns off 127.0.0.53
  kube_resolv_conf: The kubelet's `resolvConf` file
  kubelet_custom_flags, kubelet_node_custom_flags: Kubelet flags for all nodes and for workers, such as `--resolv-conf`
  kubelet_config_extra_args, kubelet_node_config_extra_args: Kubelet settings for all nodes and for workers, such as `resolvConf`
  coredns_version, nodelocaldns_version: The versions, which decide what a Corefile may hold
  coredns_additional_configs, nodelocaldns_additional_configs: More lines for each Corefile's default block
  coredns_rewrite_block, coredns_default_zone_cache_block, coredns_additional_error_config: The text for `rewrite`, `cache` and `errors`
  coredns_kubernetes_extra_domains, enable_coredns_reverse_dns_lookups: More zones for the `kubernetes` plugin
  coredns_kubernetes_extra_opts, enable_coredns_k8s_endpoint_pod_names: Options of the `kubernetes` plugin
  enable_coredns_k8s_external, coredns_k8s_external_zone: The `k8s_external` plugin, and its zone
  old_dns_domains: Earlier cluster domains that are still answered
  dns_upstream_forward_extra_opts: Options of the default forward
  dns_extra_tolerations: More taints that CoreDNS tolerates
  enable_nodelocaldns_secondary: Whether each node has a second node cache
  nodelocaldns_health_port, nodelocaldns_prometheus_port, nodelocaldns_bind_metrics_host_ip: Where the node cache serves health checks and metrics
  nodelocaldns_second_health_port, nodelocaldns_secondary_prometheus_port: Those ports of the second node cache
  external_openstack_cloud_controller_dns_policy: The `dnsPolicy` of OpenStack's cloud controller
  kube_network_plugin, kube_router_dns_policy: Whether the CNI is kube-router, and its `dnsPolicy`
  kubeadm_patches: Patches to the control plane's pods, such as `dnsPolicy` and `hostAliases`
  loadbalancer_apiserver: The address that `/etc/hosts` gives the API server's name
  kube_oidc_auth, kube_oidc_url: The OIDC issuer, whose name the API server must resolve
  kube_webhook_token_auth, kube_webhook_token_auth_url: The same for the authentication webhook
  kube_webhook_authorization, kube_webhook_authorization_url: The same for the authorization webhook
  kubernetes_audit_webhook, audit_webhook_server_url: The same for the audit webhook

rancher:
  rke2_version, rke2_channel, rke2_install_version: A sign that the inventory is for RKE2, when no node is set up yet
  k3s_version, k3s_release_version, k3s_channel: The same for k3s
