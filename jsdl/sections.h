// The readers of a JobDescription's parts. Private to this folder.
#pragma once

#include "model/job_request.h"
#include "xml/reader.h"

namespace gridgate::jsdl {

void readApplication(xml::Reader& reader, const xml::Element& application, JobRequest& request);
void readStaging(xml::Reader& reader, const xml::Element& staging, JobRequest& request);
void readResources(xml::Reader& reader, const xml::Element& resources, JobRequest& request);

// The rules for SPMDApplication's own children. They only check; applySpmd() uses them, once Resources has been read.
std::vector<xml::Rule> spmdRules();
void applySpmd(const xml::Element& application, JobRequest& request);

// The rules for our extensions that count tasks, memory and GPUs. Once all has been read, applyTasks() works out the
// CPUs and hosts that follow from them, and applyShares() the memory and GPUs that follow from those.
std::vector<xml::Rule> taskRules(Resources& resources);
void applyTasks(const xml::Element& description, Resources& resources);
void applyShares(const xml::Element& description, Resources& resources);

// Gives the values of a FileSweep, which stand in Substitution elements, to the inputs that they are for.
void applySubstitutions(const xml::Element& description, JobRequest& request);

// `others`, and the rules for our extensions, which may stand in JobDescription or in Resources.
std::vector<xml::Vocabulary> withExtensions(xml::Reader& reader, JobRequest& request, xml::Vocabulary others);

// The rules for those that may stand only in JobDescription. applyPatterns() completes them.
std::vector<xml::Rule> descriptionRules(JobRequest& request);
void applyPatterns(const xml::Element& description, Program& program);

// More that may stand only there: RuntimeEnvironment, Delegation and ArcDetails.
std::vector<xml::Rule> arcRules(xml::Reader& reader, JobRequest& request);

// WallTimeLimit and WallTime say the same, so they must agree.
void setWallTime(const xml::Element& element, Seconds wallTime, JobRequest& request);

}  // namespace gridgate::jsdl
