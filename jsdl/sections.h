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

// `others`, and the rules for our extensions, which may stand in JobDescription or in Resources.
std::vector<xml::Vocabulary> withExtensions(xml::Reader& reader, JobRequest& request, xml::Vocabulary others);

// WallTimeLimit and WallTime say the same, so they must agree.
void setWallTime(const xml::Element& element, Seconds wallTime, JobRequest& request);

}  // namespace gridgate::jsdl
