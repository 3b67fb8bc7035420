// The namespaces in which a job may be described.
#pragma once

#include <string_view>

namespace gridgate::jsdl {

constexpr std::string_view kJsdl = "http://schemas.ggf.org/jsdl/2005/11/jsdl";
constexpr std::string_view kPosix = "http://schemas.ggf.org/jsdl/2005/11/jsdl-posix";
constexpr std::string_view kHpcProfile = "http://schemas.ggf.org/jsdl/2006/07/jsdl-hpcpa";
constexpr std::string_view kHpcProfileDraft = "http://schemas.ggf.org/jsdl/2006/07/jsdl-hpcp";
constexpr std::string_view kSpmd = "http://schemas.ogf.org/jsdl/2007/02/jsdl-spmd";
constexpr std::string_view kSweep = "http://schemas.ogf.org/jsdl/2009/03/sweep";
constexpr std::string_view kSweepFunctions = "http://schemas.ogf.org/jsdl/2009/03/sweep/functions";
constexpr std::string_view kFileSweep = "http://schemas.ogf.org/jsdl/2009/03/file-sweep";
constexpr std::string_view kStagingProfile = "http://schemas.ogf.org/hpcp/2007/11/ac";
constexpr std::string_view kSecurity =
    "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-wssecurity-secext-1.0.xsd";
constexpr std::string_view kExtensions = "urn:gridgate:jsdl:1";
constexpr std::string_view kQcgExtensions = "http://schemas.qoscosgrid.org/comp/2011/04/jsdl/factory";

}  // namespace gridgate::jsdl
