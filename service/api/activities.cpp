#include "service/api/activities.h"

#include "jsdl/credentials.h"
#include "service/control/yielder.h"
#include "service/intake/intake.h"
#include "service/views/job_listing.h"

namespace gridgate::api {

Activities::Activities(const Settings& settings, const JobTable& jobs, JobDocuments& documents, JobWaits& waits,
                       const Cluster& cluster, const JobLister& lister, Intake& intake, const JobControl& control,
                       Yielder& yielder)
    : settings_(settings),
      jobs_(jobs),
      documents_(documents),
      waits_(waits),
      cluster_(cluster),
      lister_(lister),
      intake_(intake),
      control_(control),
      yielder_(yielder) {}

// `action` gets only the ids of jobs that the caller may see.
std::vector<JobAnswer> Activities::onVisibleJobs(const Caller& caller, const Strings& ids, const Action& action) const {
    std::vector<JobAnswer> answers(ids.size());
    std::vector<size_t> places;
    Strings visible;
    for (size_t i = 0; i < ids.size(); ++i) {
        if (jobs_.findFor(caller, ids[i])) {
            places.push_back(i);
            visible.push_back(ids[i]);
        } else {
            answers[i].error = unknownActivity(ids[i]);
        }
    }
    std::vector<JobAnswer> given = action(visible);
    for (size_t i = 0; i < places.size(); ++i) answers[places[i]] = std::move(given.at(i));
    return answers;
}

std::vector<JobAnswer> Activities::look(const Caller& caller, const Strings& ids) const {
    return onVisibleJobs(caller, ids, [&](const Strings& visible) { return control_.look(visible); });
}

JobInfo Activities::infoFor(const Caller& caller, const Job& job) const {
    return caller.shown(lister_.liveInfoOf(*cluster_.snapshot(), job));
}

// Audits an answer, and puts it in the form that callers see.
ActivityAnswer Activities::report(Call& call, const std::string& id, const JobAnswer& answer) const {
    call.noteObject(id, answer.error ? answer.error->what() : kAuditOk);
    return {answer.job ? std::optional(infoFor(call.caller(), *answer.job)) : std::nullopt, answer.error};
}

ActivityAnswers Activities::report(Call& call, const Strings& ids, const std::vector<JobAnswer>& answers) const {
    ActivityAnswers reported;
    reported.reserve(ids.size());
    for (size_t i = 0; i < ids.size(); ++i) reported.push_back(report(call, ids[i], answers.at(i)));
    return reported;
}

void Activities::checkAllowed(const Caller& caller, Operation operation, JobAction action) const {
    const Capabilities& capabilities = cluster_.capabilities();
    if (!capabilities.actions.contains(action))
        refuse(nameOf(operation), "is not supported by the {} backend", capabilities.name);
    if (!capabilities.operatorActions.contains(action)) return;
    cluster_.requireOperator(nameOf(operation));
    caller.require(Right::Suspend);
}

std::vector<JobInfo> Activities::create(Call& call, const jsdl::Batch& batch, const std::string& key) const {
    return call.perform(Operation::CreateActivity, [&](const Caller& caller) {
        checkIdempotencyKey(key);
        std::vector<JobInfo> made;
        for (const JobPtr& job : intake_.accept(caller, batch, key, call.programs())) {
            call.noteObject(job->id);
            made.push_back(infoFor(caller, *job));
        }
        return made;
    });
}

ActivityAnswers Activities::createEach(Call& call, const jsdl::Batch& batch, int64_t least) const {
    return call.perform(Operation::CreateActivity, [&](const Caller& caller) {
        ActivityAnswers answers;
        for (const JobAnswer& each : intake_.acceptEach(caller, batch, least, call.programs()))
            answers.push_back(report(call, each.job ? each.job->id : "", each));
        const auto isMade = [](const ActivityAnswer& each) { return each.job.has_value(); };
        if (std::ranges::none_of(answers, isMade)) call.noteFailure(answers.at(0).error.value().what());
        return answers;
    });
}

JobInfo Activities::rerun(Call& call, const std::string& id, bool onlyFailed, const std::string& key) const {
    return call.perform(Operation::RerunActivity, [&](const Caller& caller) {
        checkIdempotencyKey(key);
        const JobPtr earlier = jobs_.findFor(caller, id);
        if (!earlier) throw unknownActivity(id);
        const JobPtr job = intake_.acceptRerun(caller, *earlier, onlyFailed, key, call.programs());
        call.noteObject(id);
        call.noteObject(job->id);
        return infoFor(caller, *job);
    });
}

Translation Activities::translate(Call& call, const jsdl::Batch& batch) const {
    return call.perform(Operation::Translate, [&](const Caller& caller) {
        return Translation{cluster_.capabilities().name, intake_.preview(caller, batch)};
    });
}

StartEstimate Activities::estimate(Call& call, const jsdl::Batch& batch, const std::string& key) const {
    return call.perform(Operation::EstimateStart, [&](const Caller& caller) {
        checkIdempotencyKey(key);
        return intake_.estimate(caller, batch, key);
    });
}

ActivityAnswers Activities::statuses(Call& call, const Strings& ids) const {
    return call.perform(Operation::GetActivityStatuses,
                        [&](const Caller& caller) { return report(call, ids, look(caller, ids)); });
}

void Activities::documents(Call& call, const Strings& ids,
                           const std::function<void(const ActivityAnswer&, const xml::Element*)>& visit) const {
    call.perform(Operation::GetActivityDocuments, [&](const Caller& caller) {
        std::vector<JobAnswer> answers = look(caller, ids);
        for (size_t i = 0; i < ids.size(); ++i) {
            std::optional<xml::Element> definition;
            try {
                if (answers[i].job) definition = jsdl::withoutCredentials(documents_.definitionOf(*answers[i].job));
            } catch (const Error& error) {
                answers[i].error = error;
            }
            visit(report(call, ids[i], answers[i]), definition ? &*definition : nullptr);
        }
    });
}

ActivityWait Activities::wait(Call& call, const Strings& ids, Seconds longest, std::function<void()> onOver) const {
    return call.perform(Operation::WaitForActivities, [&](const Caller& caller) {
        checkWait(longest);
        if (longest > Seconds(0)) call.requireLead();

        // Waiting for another person's job would show that it exists.
        Strings visible = ids;
        std::erase_if(visible, [&](const std::string& id) { return !jobs_.findFor(caller, id); });
        const auto wait = std::make_shared<JobWaits::Wait>(
            waits_, std::move(visible), [](const Job& job) { return job.isEnded(); }, std::move(onOver));
        return ActivityWait{longest, [wait] { return wait->isOver(); },
                            [this, &call, &caller, ids] { return report(call, ids, look(caller, ids)); }};
    });
}

ActivityAnswers Activities::cancel(Call& call, const Strings& ids) const {
    return call.perform(Operation::TerminateActivities, [&](const Caller& caller) {
        const auto action = [&](const Strings& visible) {
            return control_.cancel(visible, "it was cancelled on request");
        };
        return report(call, ids, onVisibleJobs(caller, ids, action));
    });
}

ActivityAnswers Activities::remove(Call& call, const Strings& ids) const {
    return call.perform(Operation::DeleteActivities, [&](const Caller& caller) {
        const auto action = [&](const Strings& visible) { return control_.remove(visible); };
        return report(call, ids, onVisibleJobs(caller, ids, action));
    });
}

ActivityAnswers Activities::move(Call& call, JobAction action, const Strings& ids) const {
    constexpr std::pair<JobAction, Operation> kOperations[] = {{JobAction::Hold, Operation::HoldActivities},
                                                               {JobAction::Release, Operation::ReleaseActivities},
                                                               {JobAction::Suspend, Operation::SuspendActivities},
                                                               {JobAction::Resume, Operation::ResumeActivities}};
    const Operation operation = lookUp(kOperations, action).value();
    return call.perform(operation, [&](const Caller& caller) {
        checkAllowed(caller, operation, action);
        const auto moveThem = [&](const Strings& visible) { return control_.move(action, visible); };
        return report(call, ids, onVisibleJobs(caller, ids, moveThem));
    });
}

ActivityAnswers Activities::yield(Call& call, const Strings& ids, const YieldTerms& terms) const {
    return call.perform(Operation::YieldActivities, [&](const Caller& caller) {
        checkAllowed(caller, Operation::YieldActivities, JobAction::Requeue);
        if (terms.grace > kLongestGrace) fail(ErrorKind::Invalid, "a grace may be at most {}", readable(kLongestGrace));
        if (!terms.forJob.empty() && !jobs_.findFor(caller, terms.forJob)) throw unknownActivity(terms.forJob);
        const bool mayResume = !cluster_.capabilities().operatorActions.contains(JobAction::Resume) ||
                               (settings_.hasOperator() && !caller.withheld.contains(Right::Suspend));
        const Yield yield{terms.grace.value_or(settings_.health.yieldGrace), terms.forJob};
        const auto action = [&](const Strings& visible) { return yielder_.ask(visible, yield, mayResume); };
        return report(call, ids, onVisibleJobs(caller, ids, action));
    });
}

}  // namespace gridgate::api
