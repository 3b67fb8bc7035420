// The key of each setting in the configuration file.
#pragma once

#include "config/settings.h"

namespace gridgate {

void forEachSetting(Settings& s, auto&& visit) {
    visit("site_name", s.siteName);
    visit("backend", s.backend);
    visit("listen", s.listen);
    visit("public_url", s.publicUrl);
    visit("state_dir", s.stateDir);
    visit("jobs_dir", s.jobsDir);
    visit("database", s.database);
    visit("database_password_file", s.databasePasswordFile);
    visit("credential_key_file", s.credentialKeyFile);
    visit("bin_dir", s.binDir);
    visit("timezone", s.timezone);
    visit("command_variables", s.commandVariables);
    visit("script_as_file", s.scriptAsFile);
    visit("command_timeout", s.commandTimeout);
    visit("poll_interval", s.pollInterval);
    visit("record_grace", s.recordGrace);
    visit("give_up_after", s.giveUpAfter);
    visit("retention", s.retention);
    visit("queues", s.queues);
    visit("default_queue", s.defaultQueue);
    visit("default_project", s.defaults.project);
    visit("default_qos", s.defaults.qos);
    visit("default_memory_per_cpu", s.defaults.memoryPerCpu);
    visit("default_wall_time", s.defaults.wallTime);
    visit("default_options", s.defaults.options);
    visit("queue_defaults", s.queueDefaults);
    visit("job_prologue", s.jobPrologue);
    visit("job_path", s.jobPath);
    visit("allow_native_specification", s.allowNativeSpecification);
    visit("ignored_namespaces", s.ignoredNamespaces);
    visit("file_systems", s.fileSystems);
    visit("job_categories", s.jobCategories);
    visit("applications", s.applications);
    visit("runtime_environments", s.runtimeEnvironments);
    visit("arc.ignored", s.arcIgnored);
    visit("modules_init", s.modulesInit);
    visit("launchers", s.launchers);
    visit("service_user", s.serviceUser);
    visit("operator_user", s.operatorUser);
    visit("tls.certificate", s.tls.certificate);
    visit("tls.key", s.tls.key);
    visit("tls.ca_dir", s.tls.caDir);
    visit("tls.require_crls", s.tls.requireCrls);
    visit("tls.require_signing_policies", s.tls.requireSigningPolicies);
    visit("auth.gridmap", s.auth.gridmap);
    visit("auth.bans", s.auth.bans);
    visit("auth.passwords", s.auth.passwords);
    visit("auth.voms_dir", s.auth.vomsDir);
    visit("auth.issuers", s.auth.issuers);
    visit("auth.audiences", s.auth.audiences);
    visit("auth.any_audience", s.auth.takesAnyAudience);
    visit("auth.group_issuers", s.auth.groupIssuers);
    visit("auth.lease_expiry", s.auth.leaseExpiry);
    visit("auth.min_uid", s.auth.minUid);
    visit("auth.admins", s.auth.admins);
    visit("auth.monitors", s.auth.monitors);
    visit("auth.reservers", s.auth.reservers);
    visit("auth.suspenders", s.auth.suspenders);
    visit("vos", s.vos);
    visit("apel.outgoing", s.apel.outgoing);
    visit("apel.records", s.apel.records);
    visit("apel.interval", s.apel.interval);
    visit("benchmark.type", s.benchmark.type);
    visit("benchmark.per_cpu", s.benchmark.perCpu);
    visit("limits.request_size", s.limits.requestSize);
    visit("limits.request_memory", s.limits.requestMemory);
    visit("limits.nesting", s.limits.nesting);
    visit("limits.request_time", s.limits.requestTime);
    visit("limits.connections", s.limits.connections);
    visit("limits.listeners", s.limits.listeners);
    visit("limits.listeners_per_user", s.limits.listenersPerUser);
    visit("limits.sweep_size", s.limits.sweepSize);
    visit("limits.array_size", s.limits.arraySize);
    visit("limits.merge_backlog", s.limits.mergesBacklog);
    visit("limits.backlog_in_memory", s.limits.backlogInMemory);
    visit("limits.max_unfinished", s.limits.maxUnfinished);
    visit("limits.max_unfinished_per_user", s.limits.maxUnfinishedPerUser);
    visit("limits.max_submitted", s.limits.maxSubmitted);
    visit("limits.max_submitted_per_user", s.limits.maxSubmittedPerUser);
    visit("limits.parallel_submissions", s.limits.parallelSubmissions);
    visit("limits.reservation_slots", s.limits.reservationSlots);
    visit("limits.reservation_length", s.limits.reservationLength);
    visit("limits.reservations_per_user", s.limits.reservationsPerUser);
    visit("staging.allow", s.staging.allow);
    visit("staging.redirects", s.staging.redirects);
    visit("staging.max_files", s.staging.maxFiles);
    visit("staging.max_size", s.staging.maxSize);
    visit("staging.parallel", s.staging.parallel);
    visit("staging.parallel_per_user", s.staging.parallelPerUser);
    visit("staging.attempts", s.staging.attempts);
    visit("staging.patience", s.staging.patience);
    visit("staging.timeout", s.staging.timeout);
    visit("staging.upload_wait", s.staging.uploadWait);
    visit("staging.ca_dir", s.staging.caDir);
    visit("staging.known_hosts", s.staging.knownHosts);
    visit("health.mode", s.health.mode);
    visit("health.memory_floor", s.health.memoryFloor);
    visit("health.ages", s.health.ages);
    visit("health.off", s.health.off);
    visit("health.attempts", s.health.attempts);
    visit("health.cool_down", s.health.coolDown);
    visit("health.repair_outside_jobs", s.health.repairOutsideJobs);
    visit("health.requeues", s.health.requeues);
    visit("health.host_failures", s.health.hostFailures);
    visit("health.host_rest", s.health.hostRest);
    visit("health.yield_grace", s.health.yieldGrace);
    visit("notify.smtp", s.notify.smtp);
    visit("notify.smtp_user", s.notify.smtpUser);
    visit("notify.smtp_password_file", s.notify.smtpPasswordFile);
    visit("notify.from", s.notify.from);
    visit("notify.owner_domain", s.notify.ownerDomain);
    visit("notify.admins", s.notify.admins);
    visit("notify.allow", s.notify.allow);
    visit("notify.secret_file", s.notify.secretFile);
    visit("notify.ca_dir", s.notify.caDir);
    visit("notify.templates", s.notify.templates);
    visit("notify.gather", s.notify.gather);
    visit("log.audit", s.log.audit);
    visit("log.commands", s.log.commands);
    visit("log.level", s.log.level);
    visit("log.file", s.log.file);
    visit("log.syslog", s.log.syslog);
    visit("local.cpus", s.local.cpus);
    visit("local.memory", s.local.memory);
    visit("local.gpus", s.local.gpus);
    visit("local.kill_grace", s.local.killGrace);
    visit("loadleveler.cpus_per_node", s.loadLeveler.cpusPerNode);
    visit("loadleveler.default_class", s.loadLeveler.defaultClass);
    visit("loadleveler.reservation_lead", s.loadLeveler.reservationLead);
    visit("loadleveler.gpu_resource", s.loadLeveler.gpuResource);
    visit("loadleveler.gpu_feature_prefix", s.loadLeveler.gpuFeaturePrefix);
    visit("loadleveler.architectures", s.loadLeveler.architectures);
    visit("loadleveler.operating_systems", s.loadLeveler.operatingSystems);
    visit("gridengine.parallel_environment", s.gridEngine.parallelEnvironment);
    visit("gridengine.single_host_environment", s.gridEngine.singleHostEnvironment);
    visit("gridengine.fixed_environments", s.gridEngine.fixedEnvironments);
    visit("gridengine.memory_resource", s.gridEngine.memoryResource);
    visit("gridengine.exclusive_resource", s.gridEngine.exclusiveResource);
    visit("gridengine.per_job_resources", s.gridEngine.perJobResources);
    visit("gridengine.gpu_resource", s.gridEngine.gpuResource);
    visit("gridengine.gpus_per", s.gridEngine.gpusPer);
    visit("gridengine.gpu_model_resource", s.gridEngine.gpuModelResource);
    visit("lsf.memory_per", s.lsf.memoryPer);
    visit("lsf.memory_limit_per", s.lsf.memoryLimitPer);
    visit("lsf.hard_memory_limit", s.lsf.hardMemoryLimit);
    visit("lsf.select_by_memory", s.lsf.selectsByMemory);
    visit("lsf.architectures", s.lsf.architectures);
    visit("lsf.operating_systems", s.lsf.operatingSystems);
    visit("pbs.reservation_lead", s.pbs.reservationLead);
    visit("pbs.reservation_wait", s.pbs.reservationWait);
    visit("pbs.charges_projects", s.pbs.chargesProjects);
    visit("pbs.job_wide_resources", s.pbs.jobWideResources);
    visit("pbs.gpu_model_resource", s.pbs.gpuModelResource);
    visit("pbs.architectures", s.pbs.architectures);
}

void forEachSetting(Application& a, auto&& visit) {
    visit("applications.name", a.name);
    visit("applications.version", a.version);
    visit("applications.executable", a.executable);
    visit("applications.arguments", a.arguments);
    visit("applications.modules", a.modules);
    visit("applications.environment", a.environment);
}

void forEachSetting(RuntimeEnvironment& r, auto&& visit) {
    visit("runtime_environments.script", r.script);
}

// The keys of one table under vos.
void forEachSetting(Vo& v, auto&& visit) {
    visit("vos.members", v.members);
    visit("vos.queues", v.queues);
    visit("vos.project", v.defaults.project);
    visit("vos.qos", v.defaults.qos);
    visit("vos.options", v.defaults.options);
    visit("vos.max_unfinished", v.maxUnfinished);
    visit("vos.max_unfinished_per_user", v.maxUnfinishedPerUser);
    visit("vos.share", v.share);
}

// The keys of one table under queue_defaults.
void forEachSetting(JobDefaults& d, auto&& visit) {
    visit("queue_defaults.project", d.project);
    visit("queue_defaults.qos", d.qos);
    visit("queue_defaults.memory_per_cpu", d.memoryPerCpu);
    visit("queue_defaults.wall_time", d.wallTime);
    visit("queue_defaults.options", d.options);
}

}  // namespace gridgate
