// gridgate's command line.
#include <CLI/CLI.hpp>

#include "backends/catalogue.h"
#include "client/commands.h"
#include "client/terminal.h"
#include "client/time_flags.h"
#include "forms/dialects.h"
#include "system/descriptor.h"

namespace gridgate::client {
namespace {

const CLI::Range kCount(int64_t{1}, int64_t{1'000'000'000}, "");

constexpr const char* kIdHelp = "An activity's id or its first six or more characters, or the scheduler's id";

std::vector<std::string*> pointersTo(Strings& texts) {
    std::vector<std::string*> pointers;
    pointers.reserve(texts.size());
    for (std::string& text : texts) pointers.push_back(&text);
    return pointers;
}

// An empty value is nearly always a shell variable that was never set.
void refuseEmptyValuesBelow(CLI::App& parent) {
    for (CLI::App* command : parent.get_subcommands({})) {
        for (CLI::Option* option : command->get_options()) {
            if (option->check_lname("changed-since")) continue;  // where it means "from the start"
            option->check([](const std::string& value) { return value.empty() ? "it is empty" : ""; });
        }
        refuseEmptyValuesBelow(*command);
    }
}

class CommandLine {
public:
    CommandLine() {
        app_.add_option(
                "--url", address_.url,
                "The service; several addresses are parted by commas (default: $GRIDGATE_URL, then the state folder's)")
            ->type_name("URL");
        app_.add_option("--token-file", address_.tokenFile,
                        "Its token (default: $GRIDGATE_TOKEN, then the state folder's)")
            ->type_name("FILE");
        app_.add_option("--user", address_.user, "A name in the site's password file (default: $GRIDGATE_USER)")
            ->type_name("NAME")
            ->excludes("--token-file");
        app_.add_option("--password-file", address_.passwordFile,
                        "Its password (default: $GRIDGATE_PASSWORD, then asked for)")
            ->type_name("FILE");
        app_.add_option("--site", siteList_, "Sites from gridgate/sites.toml, parted by commas, or all")
            ->type_name("NAMES");
        app_.set_version_flag("--version", "gridgate " GRIDGATE_VERSION);
        app_.require_subcommand(0, 1);
        app_.fallthrough();
        app_.failure_message([](const CLI::App* app, const CLI::Error& error) {
            const Strings rest = app->remaining();
            const bool noCommand = app->get_subcommands().empty() && !rest.empty() && !rest.front().starts_with('-');
            return fmt::format("gridgate: {}; see --help\n",
                               excerpt(noCommand ? "there is no command " + rest.front() : error.what(), 1000));
        });
        app_.footer("\nExample:\n  gridgate submit --wait -- uname -a\n\nEach command has its own --help.");
        addSubmit();
        addJobCommands();
        addReservationCommands();
        addLists();
        addHealthCommands();
        addReports();
        addSelftest();
        addDelegate();
        addAdmin();
        addDocumentCommands();
        refuseEmptyValuesBelow(app_);
    }

    int run(Strings arguments) {
        // All that follows "--" belongs to the job, whatever it looks like.
        const auto mark = std::ranges::find(arguments, "--");
        if (mark != arguments.end() && std::find(arguments.begin(), mark, "submit") != mark) {
            submit_.job.command.assign(mark + 1, arguments.end());
            arguments.erase(mark, arguments.end());
        }
        std::ranges::reverse(arguments);  // as CLI11 wants them
        try {
            app_.parse(arguments);
        } catch (const CLI::ParseError& error) {
            return app_.exit(error) == 0 ? 0 : 2;
        }
        if (!action_) {
            std::cerr << app_.help();
            return 2;
        }
        submit_.job.flags.start = timeFlag("--start", jobStart_);
        sites_.emplace(address_, siteList_);
        return action_();
    }

private:
    CLI::App& add(const std::string& group, const std::string& name, const std::string& summary,
                  const std::function<int()>& action) {
        CLI::App& command = *app_.add_subcommand(name, summary)->group(group)->footer("");
        command.callback([this, action] { action_ = action; });
        return command;
    }

    // For a command about one id. `id` loses its site.
    ServiceAddress siteOf(std::string& id) const { return sites_->sole({&id}); }

    int forEachId(const std::function<int(const ServiceAddress&, const Strings&)>& command) const {
        return runForEach(sites_->grouped(ids_), command);
    }

    // With several sites, each one's name is said before its output.
    int forEachSite(const Addresses& sites, const std::function<int(const ServiceAddress&)>& command) const {
        std::vector<IdsAtSite> groups;
        for (const ServiceAddress& address : sites) groups.push_back({address, {}});
        return runForEach(groups, [&](const ServiceAddress& address, const Strings& /*ids*/) {
            if (sites.size() > 1) note(fmt::format("== {} ==", address.name));
            return command(address);
        });
    }

    CLI::App& addForJobs(const std::string& name, const std::string& summary, const std::function<int()>& action) {
        CLI::App& command = add("Jobs", name, summary, action);
        command.add_option("ID", ids_, kIdHelp)->required()->type_name("");
        return command;
    }

    CLI::Option* addJsonFlag(CLI::App& command) {
        return command.add_flag_callback(
            "--json", [this] { format_ = ListFormat::Json; }, "Print JSON");
    }

    void addFormats(CLI::App& command) {
        CLI::Option* json = addJsonFlag(command);
        command
            .add_flag_callback(
                "--xml", [this] { format_ = ListFormat::Xml; }, "Print XML")
            ->excludes(json);
    }

    static CLI::Option* addRepeatable(CLI::App& command, const std::string& flag, Strings& values,
                                      const std::string& value, const std::string& help) {
        return command.add_option(flag, values, help)->allow_extra_args(false)->option_text(value);
    }

    void addScriptFlags(CLI::App& command) {
        addRepeatable(command, "--ignore-directive", submit_.job.ignored, "NAME",
                      "Drop a script's directive; may be repeated");
        command.add_option("--dialect", submit_.job.dialect, "Whose directives to read, if a script has several kinds")
            ->check(CLI::IsMember(namesOf(ScriptDialect{})))
            ->option_text(join(namesOf(ScriptDialect{}), "|"));
    }

    void addSbatchFlags(CLI::App& command) {
        for (const forms::Option& option : forms::slurmOptions()) {
            if (option.flagHelp.empty()) continue;
            const Strings names = words(option.names);
            const auto keep = [this, name = names.front()](const std::string& value) {
                submit_.job.flags.sbatch.emplace_back(name, value);
            };
            const std::string help(option.flagHelp);
            CLI::Option* flag = option.flagValue.empty()
                                    ? command.add_flag_callback(
                                          join(names, ","), [keep] { keep(""); }, help)
                                    : command.add_option_function<std::string>(join(names, ","), keep, help)
                                          ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
                                          ->option_text(std::string(option.flagValue));
            flag->group("As sbatch has them");
        }
    }

    void addJobFlags(CLI::App& command) {
        JobFlags& flags = submit_.job.flags;
        command.add_option("--name", flags.name, "The job's name")->type_name("NAME");
        command.add_option("--queue", flags.queue, "The queue, or several parted by commas")->type_name("NAME");
        command.add_option("--project", flags.project, "The project or account to charge")->type_name("NAME");
        command.add_option("--category", flags.category, "Native options that the site has named")->type_name("NAME");
        command.add_option("--reservation", flags.reservation, "Run inside this reservation")->type_name("ID");
        command.add_option("--start", jobStart_, "Reserve room for it from then; it needs --time")->type_name("TIME");
        command.add_option("--cpus", flags.cpus, "CPUs, in all; on one host if any is large enough, except for JSDL")
            ->check(kCount)
            ->option_text("N");
        command.add_option("--memory", flags.memory, "Memory, in all, such as 512M or 8GiB")->type_name("SIZE");
        command.add_option("-t,--time", flags.time, "The wall time limit, such as 1h30m, 01:30:00 or 2-00:00:00")
            ->type_name("DURATION");
        command.add_flag("--rerunnable", flags.rerunnable,
                         "It is safe to start the job again after a failure of its host");
        command.add_option("--notify", flags.notify, "Tell of its changes at mailto:NAME@DOMAIN, or a webhook")
            ->type_name("ADDRESS");
        addRepeatable(command, "--env", flags.variables, "NAME[=VALUE]", "A variable for the job; may be repeated");
        addRepeatable(command, "--label", flags.labels, "NAME=VALUE",
                      "A label of your own, to filter on; may be repeated");
        addRepeatable(command, "--after", flags.after, "ID", "Start only once that job has succeeded; may be repeated");
        addRepeatable(command, "--after-any", flags.afterAny, "ID",
                      "Start only once that job has ended; may be repeated");
        addRepeatable(command, "--input-from", flags.inputsFrom, "ID:PATH",
                      "Wait for that job, and take these files of its; may be repeated");
        addScriptFlags(command);
        addSbatchFlags(command);
    }

    int submitJobs() {
        if (!submit_.key.empty() && submit_.job.flags.start && !parseTime(jobStart_))
            fail(ErrorKind::Invalid, "--key needs --start in full: a time from now is different at each try");
        return submit(sites_->narrowedBy(submit_.job.flags), submit_);
    }

    void addSubmit() {
        CLI::App& command = add("Jobs", "submit", "Submit batch scripts, JSDL files, or a command after --",
                                [this] { return submitJobs(); });
        command.add_option("FILE", submit_.files, "Batch scripts, or JSDL, ADL or xRSL files; - reads standard input")
            ->type_name("");
        command.add_flag("--wait", submit_.wait, "Print the job's output instead of its id, and exit with its code");
        addRepeatable(command, "--input", submit_.inputs, "PATH",
                      "Send this file or folder, under its last name; may be repeated");
        addRepeatable(command, "--input-path", submit_.inputPaths, "PATH",
                      "The same under its relative path; . sends all that is here");
        command.add_option("--key", submit_.key, "Submitting again with this key gives the same job")
            ->type_name("TEXT");
        command
            .add_option("--retry", submit_.retry,
                        "Keep trying for this long while the service is away, stopped or full")
            ->type_name("DURATION");
        addJobFlags(command);
        command.footer(
            "\nA flag replaces what a file says. The job starts in a folder of its own.\n\nExamples:\n"
            "  gridgate submit --input data job.sh -- its arguments\n"
            "  gridgate submit --cpus 2 --time 10m --wait -- sh -c 'echo $HOME'");
    }

    int cancel() const {
        const bool chooses = filter_ != InfoFilter{};
        if (ids_.empty() != (chooses || all_))
            fail(ErrorKind::Invalid, "give either ids, or some of --name, --label, --state and --all");
        if (ids_.empty()) return cancelMatching(sites_->chosen(), filter_);
        return forEachId(
            [](const ServiceAddress& site, const Strings& ids) { return control(site, JobAction::Cancel, ids); });
    }

    void addCancel() {
        CLI::App& command = add("Jobs", "cancel", "Cancel jobs by their ids, or those of yours that match",
                                [this] { return cancel(); });
        command.add_option("ID", ids_, kIdHelp)->type_name("");
        addRepeatable(command, "--name", filter_.names, "NAME", "Those with this name");
        addRepeatable(command, "--label", filter_.labels, "NAME[=VALUE]", "Those with this label");
        addRepeatable(command, "--state", filter_.states, "STATE", "Those in this state: Pending, Running, Held, ...");
        command.add_flag("--all", all_, "All of yours");
        command.require_option(1, 0);
    }

    void addRerun() {
        CLI::App& command = add("Jobs", "rerun", "Run an ended job again as a new one, and print its id",
                                [this] { return rerun(siteOf(rerun_.id), rerun_); });
        command.add_option("ID", rerun_.id, kIdHelp)->required()->type_name("");
        command.add_flag("--failed", rerun_.onlyFailed,
                         "Only a sweep's members that did not succeed; they keep their numbers");
        command.add_option("--key", rerun_.key, "Asking again with this key gives the same job")->type_name("TEXT");
    }

    void addFileCommands() {
        CLI::App& printing = add("Jobs", "output", "Print a job's standard output, or a file from its folder",
                                 [this] { return output(siteOf(output_.id), output_); });
        printing.add_option("ID", output_.id, kIdHelp)->required()->type_name("");
        CLI::Option* file = printing.add_option("FILE", output_.file, "A path inside the job's folder")->type_name("");
        printing.add_flag("--stderr", output_.standardError, "Print its standard error instead")->excludes(file);
        printing.add_flag("-f,--follow", output_.follow, "Go on printing until the job ends");

        CLI::App& fetching = add("Jobs", "fetch", "Copy a job's files to a folder",
                                 [this] { return fetchFiles(siteOf(id_), id_, folder_, files_); });
        fetching.add_option("ID", id_, kIdHelp)->required()->type_name("");
        fetching.add_option("DIR", folder_, "It is made if need be; files of the same names are replaced")
            ->required()
            ->type_name("");
        fetching.add_option("PATH", files_, "Only these files or folders, which may have wildcards")->type_name("");

        CLI::App& listing =
            add("Jobs", "ls", "List a job's files", [this] { return listFiles(siteOf(id_), id_, folder_, isLong_); });
        listing.add_option("ID", id_, kIdHelp)->required()->type_name("");
        listing.add_option("FOLDER", folder_, "A folder inside the job's")->type_name("");
        listing.add_flag("-l,--long", isLong_, "With their sizes and times");
    }

    int waitForAll() const {
        const auto began = std::chrono::steady_clock::now();
        return forEachId([&](const ServiceAddress& site, const Strings& ids) {
            const auto spent = std::chrono::floor<Seconds>(std::chrono::steady_clock::now() - began);
            return wait(site, ids,
                        timeout_ ? std::optional(std::max(Seconds(*timeout_) - spent, Seconds(0))) : std::nullopt);
        });
    }

    void addJobCommands() {
        addFormats(addForJobs("status", "Show all that is known of jobs",
                              [this] { return status(sites_->grouped(ids_), format_); }));
        addForJobs("wait", "Wait for jobs to end; exits 0 only if all succeeded", [this] { return waitForAll(); })
            .add_option("--timeout", timeout_, "Give up after this long, and exit 124")
            ->option_text("SECONDS");

        addFileCommands();
        addCancel();
        addRerun();

        const std::pair<JobAction, const char*> controls[] = {{JobAction::Hold, "Keep waiting jobs from starting"},
                                                              {JobAction::Release, "Let held jobs start"},
                                                              {JobAction::Suspend, "Pause running jobs"},
                                                              {JobAction::Resume, "Continue suspended jobs"}};
        for (const auto& [action, summary] : controls) {
            addForJobs(lowerCase(nameOf(action)), summary, [this, chosen = action] {
                return forEachId(
                    [chosen](const ServiceAddress& site, const Strings& ids) { return control(site, chosen, ids); });
            });
        }
        addForJobs("clean", "Delete jobs and their files; unfinished ones are cancelled first",
                   [this] { return forEachId(clean); });
    }

    static void addRoomFlags(CLI::App& command, ReservationFlags& flags) {
        command.add_option("--slots", flags.slots, "CPU slots")->check(kCount)->option_text("N");
        command.add_option("--duration", flags.duration, "Such as 10m or 1h30m")->type_name("DURATION");
        command.add_option("--queue", flags.queue, "On this queue's hosts")->type_name("NAME");
        command.add_option("--nodes", flags.hostCount, "On so many hosts; more than one are taken whole")
            ->check(kCount)
            ->option_text("N");
        addRepeatable(command, "--host", flags.hosts, "NAME",
                      "On this host, or with --slots among these; may be repeated");
        command.add_option("--gpus", flags.gpus, "GPUs in all; their hosts are taken whole")->option_text("[MODEL:]N");
        command.add_option("--memory", flags.memory, "Memory on each host")->type_name("SIZE");
        command.add_option("--swap", flags.swap, "Swap space on each host")->type_name("SIZE");
        command.add_option("--arch", flags.architecture, "Such as x86_64")->type_name("NAME");
        command.add_option("--os", flags.operatingSystem, "Such as LINUX")->type_name("NAME");
        CLI::Option* alone = command.add_flag_callback(
            "--exclusive", [&flags] { flags.exclusive = true; }, "Have its hosts alone");
        command
            .add_flag_callback(
                "--shared", [&flags] { flags.exclusive = false; }, "Let LoadLeveler give its idle hosts to others")
            ->excludes(alone);
    }

    int reserveOrChange() {
        if (!ids_.empty()) {
            if (reserve_.flags != ReservationFlags{} || !(id_ + reserve_.file + reserve_.key).empty())
                fail(ErrorKind::Invalid, "--confirm takes ids, and no other flag");
            return forEachId(confirmReservations);
        }
        if (id_.empty()) return reserve(sites_->chosen(), reserve_);
        const ReservationChange change = changeFromFlags(reserve_.flags);
        return changeReservation(siteOf(id_), id_, change);
    }

    void addReserve() {
        CLI::App& command = add("Reservations", "reserve",
                                "Make a reservation from an ARDL file or flags, and print its id; or change one",
                                [this] { return reserveOrChange(); });
        ReservationFlags& flags = reserve_.flags;
        CLI::Option* file =
            command.add_option("FILE", reserve_.file, "An ARDL document; - reads standard input")->type_name("");
        command
            .add_option("--start", flags.start, "2031-03-04T10:00:00Z, or +2h from now (default: as soon as it fits)")
            ->type_name("TIME");
        command.add_option("--end", flags.end, "With --duration, take the earliest fit before this")->type_name("TIME");
        addRoomFlags(command, flags);
        command.add_option("--additional-slots", flags.additionalSlots, "So many more, if they are free")
            ->check(kCount)
            ->option_text("N");
        command.add_option("--name", flags.name, "A label")->type_name("NAME");
        command.add_option("--project", flags.project, "The project that it is for")->type_name("NAME");
        addRepeatable(command, "--for-identity", flags.identities, "TEXT", "Open it to this person; may be repeated");
        addRepeatable(command, "--for-user", flags.users, "NAME", "Open it to this account; may be repeated");
        addRepeatable(command, "--for-group", flags.groups, "NAME", "Open it to this Unix group; may be repeated");
        command.add_flag("--for-nobody-else", flags.isForNobodyElse,
                         "With --change, close it to the other people and accounts");
        command.add_option("--provisional", flags.provisional, "It lapses after this long, without --confirm")
            ->type_name("DURATION");
        CLI::Option* key =
            command.add_option("--key", reserve_.key, "Asking again with this key gives the same reservation")
                ->type_name("TEXT");
        command.add_option("--change", id_, "Give this reservation the time, size or users that the flags have")
            ->type_name("ID")
            ->excludes(file)
            ->excludes(key);
        command.add_option("--confirm", ids_, "Keep these provisional reservations")->option_text("ID...");
        command.footer("\nGiven several sites, it books the earliest time that they share, at all of them or at none.");
    }

    void addReservationCommands() {
        CLI::App& looking = add("Reservations", "availability", "Show when a reservation would fit; it books nothing",
                                [this] { return availability(sites_->chosen(), availability_, format_); });
        looking
            .add_option("FILE", availability_.file, "An ARDL document, in place of the flags; - reads standard input")
            ->type_name("");
        addRoomFlags(looking, availability_.flags);
        looking.add_option("--from", availability_.from, "2031-03-04T10:00:00Z, or +2h from now (default: now)")
            ->type_name("TIME");
        looking.add_option("--until", availability_.until, "The latest end (default: 30 days on)")->type_name("TIME");
        addFormats(looking);
        addReserve();

        CLI::App& ending = add("Reservations", "unreserve", "Cancel reservations", [this] {
            return forEachId(
                [this](const ServiceAddress& site, const Strings& ids) { return unreserve(site, ids, force_); });
        });
        ending.add_option("ID", ids_, "A reservation's id or label")->required()->type_name("");
        ending.add_flag("--force", force_, "Also if jobs use it; they are cancelled");
    }

    void addLists() {
        using List = std::function<int(const Addresses&, const InfoFilter&, ListFormat)>;
        const auto addList = [this](const std::string& name, const List& list, const std::string& states, bool byOwner,
                                    bool byQueue) {
            CLI::App& command = add("Monitoring", name, "List " + name, [this, list] {
                std::vector<std::string*> ids = pointersTo(filter_.names);
                std::ranges::copy(pointersTo(filter_.sweeps), std::back_inserter(ids));
                const Addresses sites = sites_->narrowedBy(ids);
                return list(sites, filter_, format_);
            });
            const auto addFilter = [&](const std::string& flag, Strings& values, const std::string& help) {
                addRepeatable(command, flag, values, "TEXT", help);
            };
            addFilter("--name", filter_.names, "Only those with this name or id");
            addFilter("--state", filter_.states, "Only those in this state: " + states);
            if (byOwner)
                addFilter("--owner", filter_.owners,
                          byQueue ? "Only this account's, or this identity's" : "Only this account's");
            if (byQueue) addFilter("--queue", filter_.queues, "Only those in this queue");
            addFormats(command);
            command.footer("\nA filter may be repeated, to take any of its values.");
            return &command;
        };
        addList("hosts", listHosts, "up, down, offline, unknown, idle, partial, full", false, true);
        const auto ofJobs = [this](const Addresses& sites, const InfoFilter& filter, ListFormat format) {
            return listJobs(sites, filter, paging_, jobList_, format);
        };
        CLI::App* jobs = addList("jobs", ofJobs, "Pending, Running, Suspended, Done, Held, Failed, ...", true, true);
        addRepeatable(*jobs, "--sweep", filter_.sweeps, "ID", "Only the members of this sweep");
        addRepeatable(*jobs, "--label", filter_.labels, "NAME[=VALUE]",
                      "Only those with this label, or with any value of NAME");
        addRepeatable(*jobs, "--identity", filter_.identities, "TEXT", "Only those that this identity has submitted");
        jobs->add_option("--since", jobList_.since,
                         "Only those submitted from then: 2031-03-01 (UTC), a time with its zone, or 1d ago")
            ->type_name("DATE");
        jobs->add_option("--until", jobList_.until, "And before then")->type_name("DATE");
        jobs->add_flag("--members", jobList_.showsMembers, "On a terminal, also a line for each member of a sweep");
        jobs->add_flag("--ids", jobList_.onlyIds, "Print only their ids, one a line")
            ->excludes("--json")
            ->excludes("--xml");
        jobs->add_option("--limit", paging_.limit, "A page of at most this many, with a Cursor")
            ->check(kCount)
            ->option_text("N");
        jobs->add_option("--changed-since", paging_.changedSince, "The next page, or what has changed")
            ->type_name("CURSOR");
        addList("queues", listQueues, "enabled, disabled", false, false);
        addList("reservations", listReservations, "Waiting, Active, Ended, Cancelled", true, false);
    }

    void addHealthCommands() {
        CLI::App& yielding =
            addForJobs("yield", "Requeue and hold Rerunnable jobs, so that all they have is free", [this] {
                std::vector<std::string*> ids = pointersTo(ids_);
                ids.push_back(&yield_.other);
                return yield(sites_->sole(ids), ids_, yield_);
            });
        yielding.add_option("--for", yield_.other, "Release them when this activity has started")->type_name("OTHER");
        yielding.add_option("--grace", yield_.grace, "The time to checkpoint after SIGUSR1; 0 sends no signal")
            ->type_name("DURATION");

        CLI::App& explaining = add("Jobs", "why", "Say why a job is where it is, and what to do",
                                   [this] { return why(siteOf(id_), id_, format_); });
        explaining.add_option("ID", id_, kIdHelp)->required()->type_name("");
        CLI::App& telling = add("Jobs", "events", "Show all that has happened to a job",
                                [this] { return events(siteOf(id_), id_, format_); });
        telling.add_option("ID", id_, kIdHelp)->required()->type_name("");
        CLI::App& summing =
            add("Monitoring", "health", "Count the unfinished jobs by diagnosis, and name hosts in trouble", [this] {
                return forEachSite(impatient(sites_->chosen()),
                                   [&](const ServiceAddress& site) { return health(site, format_); });
            });
        for (CLI::App* command : {&explaining, &telling, &summing}) addFormats(*command);
    }

    void addReports() {
        add("Monitoring", "dashboard", "Print the address at which a browser opens the dashboard", [this] {
            return forEachSite(impatient(sites_->chosen()),
                               [&](const ServiceAddress& site) { return dashboard(site, isReadOnly_); });
        }).add_flag("--read-only", isReadOnly_, "Leave out the link that signs the browser in as you");
        CLI::App& command =
            add("Monitoring", "usage", "Print the usage records of finished jobs, or their totals", [this] {
                return forEachSite(impatient(sites_->chosen()),
                                   [&](const ServiceAddress& site) { return usage(site, usage_, format_); });
            });
        command
            .add_option("--since", usage_.since,
                        "Those that ended from then: 2031-03-01 (UTC), a time with its zone, or 7d ago")
            ->required()
            ->type_name("DATE");
        command.add_option("--until", usage_.until, "And before then")->type_name("DATE");
        command.add_option("--by", usage_.by, "A table of totals: by account, person, VO or project")
            ->check(CLI::IsMember({"user", "identity", "vo", "project"}))
            ->option_text("user|identity|vo|project");
        addFormats(command);
        command.add_option("--format", usage_.format, "Print an APEL message, of the jobs or of each month's totals")
            ->check(CLI::IsMember({"apel", "apel-summaries"}))
            ->option_text("apel|apel-summaries")
            ->excludes("--by", "--json", "--xml");
    }

    void addDelegate() {
        CLI::App& command = add(
            "Credentials", "delegate", "Give your jobs and their transfers a proxy or a token, or renew it", [this] {
                return forEachSite(sites_->chosen(),
                                   [&](const ServiceAddress& site) { return delegate(site, delegate_, format_); });
            });
        command.add_option("--proxy", delegate_.proxyFile, "A proxy of this (default: what you call with)")
            ->type_name("FILE");
        command.add_option("--token", delegate_.tokenFile, "The token in this file, such as one for storage")
            ->type_name("FILE");
        command.add_option("--lifetime", delegate_.lifetime, "At most this long (default: as long as your own lasts)")
            ->type_name("DURATION");
        command.add_flag("--show", delegate_.onlyShows, "Only say when it expires")
            ->excludes("--proxy", "--token", "--lifetime");
        command.add_flag("--remove", delegate_.removes, "Erase it")
            ->excludes("--proxy", "--token", "--lifetime", "--show");
        addJsonFlag(command);
    }

    void addAdmin() {
        CLI::App& admin = *app_.add_subcommand("admin", "Drain, ban, free pool accounts, back up and reload")
                               ->group("Administration")
                               ->footer("");
        admin.require_subcommand(1);
        const auto addOrder = [&](const std::string& name, const std::string& summary,
                                  const std::function<int(const ServiceAddress&)>& order) -> CLI::App& {
            CLI::App& command = *admin.add_subcommand(name, summary)->group("Commands");
            command.callback(
                [this, order] { action_ = [this, order] { return forEachSite(sites_->chosen(), order); }; });
            return command;
        };
        for (const bool resumes : {false, true}) {
            CLI::App& command =
                addOrder(resumes ? "resume" : "drain",
                         resumes ? "Undo a drain" : "Take no new jobs or reservations; accepted jobs still run",
                         [this, resumes](const ServiceAddress& site) { return drain(site, drained_, resumes); });
            addRepeatable(command, "--queue", drained_.queues, "NAME", "Only this queue; may be repeated");
            addRepeatable(command, "--vo", drained_.vos, "NAME", "Only this VO; may be repeated");
        }

        const std::string who = "An identity, a VOMS attribute or a token's group, as the gridmap names them";
        CLI::App& banning = addOrder("ban", "Refuse someone everything, and cancel their jobs",
                                     [this](const ServiceAddress& site) { return ban(site, ban_); });
        banning.add_option("NAME", ban_.name, who)->required()->type_name("");
        banning.add_option("--reason", ban_.reason, "For the other admins")->type_name("TEXT");
        banning.add_flag_callback(
            "--keep-jobs", [this] { ban_.keepsJobs = true; }, "Let their jobs run on");
        addOrder("unban", "Lift a ban", [this](const ServiceAddress& site) { return unban(site, id_); })
            .add_option("NAME", id_, who)
            ->required()
            ->type_name("");
        addJsonFlag(addOrder("bans", "List the bans that admins have given",
                             [this](const ServiceAddress& site) { return listBans(site, format_); }));

        addJsonFlag(addOrder("leases", "List the pool accounts that have been given out",
                             [this](const ServiceAddress& site) { return listLeases(site, format_); }));
        addOrder("free", "Free a pool account, and delete its ended jobs",
                 [this](const ServiceAddress& site) { return freeLease(site, id_); })
            .add_option("NAME", id_, "The account, or the identity that has it")
            ->required()
            ->type_name("");

        addOrder("backup", "Copy the service's store to a file",
                 [this](const ServiceAddress& site) {
                     if (sites_->chosen().size() > 1)
                         fail(ErrorKind::Invalid, "a backup is of one site; give each its own file");
                     return backUp(site, id_);
                 })
            .add_option("FILE", id_, "It is replaced if it is there")
            ->required()
            ->type_name("");
        addOrder("reload", "Read the configuration, certificates and maps again", reload);
    }

    void addSelftest() {
        CLI::App& command =
            add("Monitoring", "selftest", "Try the service and its scheduler with a few tiny jobs", [this] {
                return forEachSite(sites_->chosen(),
                                   [&](const ServiceAddress& site) { return selftest(site, selftest_); });
            });
        command.add_option("--queue", selftest_.queue, "The queue for them")->type_name("NAME");
        command.add_flag("--reservation", selftest_.reservation, "Also reserve a slot, and run a job in it");
        command.add_flag("--time-limit", selftest_.timeLimit, "Also let a job reach a time limit of a minute");
        command.add_option("--timeout", selftest_.timeout, "The longest wait for each step (default: 600)")
            ->check(kCount)
            ->option_text("SECONDS");
    }

    void addDocumentCommands() {
        const std::string group = "Documents (no service needed)";
        CLI::App& checking = add(group, "validate", "Check batch scripts, JSDL, ADL, xRSL and ARDL",
                                 [this] { return validate(files_, translate_.config, strict_, submit_.job); });
        checking.add_option("FILE", files_, "Documents; - reads standard input")->required()->type_name("");
        checking.add_flag("--strict", strict_, "Also report what breaks the schema but has a plain meaning");
        addScriptFlags(checking);
        checking.add_option("--config", translate_.config, "The site's configuration")->type_name("FILE");

        CLI::App& showing = add(group, "translate", "Show what a batch script or a document becomes for a scheduler",
                                [this] { return translate(translate_, submit_.job); });
        showing.add_option("FILE", translate_.file, "A document; - reads standard input")->required()->type_name("");
        showing.add_option("--backend", translate_.backend, "One of: " + join(backendNames(), ", "))->type_name("NAME");
        showing.add_option("--config", translate_.config, "The site's configuration")->type_name("FILE");
        showing.add_option("--cpus-per-node", translate_.cpusPerNode, "Stands in for the host list")
            ->check(kCount)
            ->option_text("N");
        showing.add_flag("--jsdl", translate_.printsJsdl, "Show the job's JSDL instead");
        addJobFlags(showing);
    }

    CLI::App app_{"gridgate's client: jobs, reservations and monitoring.", "gridgate"};
    std::function<int()> action_;

    ServiceAddress address_;
    std::string siteList_;
    std::optional<Sites> sites_;  // once the flags have been read
    std::string jobStart_;
    AvailabilityOptions availability_;
    SubmitOptions submit_;
    RerunOptions rerun_;
    JobListOptions jobList_;
    OutputOptions output_;
    YieldOptions yield_;
    UsageOptions usage_;
    DelegateOptions delegate_;
    DrainScope drained_;
    BanOrder ban_;
    ReserveOptions reserve_;
    SelftestOptions selftest_;
    TranslateOptions translate_;
    InfoFilter filter_;
    Paging paging_;
    ListFormat format_ = ListFormat::Table;
    Strings ids_;
    bool isReadOnly_ = false;
    Strings files_;
    std::string id_;
    std::string folder_;
    std::optional<uint32_t> timeout_;
    bool force_ = false;
    bool all_ = false;
    bool isLong_ = false;
    bool strict_ = false;
};

}  // namespace
}  // namespace gridgate::client

int main(int argc, char** argv) {
    try {
        const int exitStatus = gridgate::client::CommandLine().run({argv + 1, argv + argc});
        if (std::fflush(stdout) != 0) gridgate::failWithErrno("write", "the output");
        return exitStatus;
    } catch (const gridgate::Error& error) {
        gridgate::client::report(error);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "gridgate: %s\n", error.what());
    }
    return 1;
}
