// The service and its cluster in Prometheus's text format. It answers even while the scheduler cannot be read.
#pragma once

#include "service/core/core.h"

namespace gridgate::feeds {

constexpr const char* kMetricsType = "text/plain; version=0.0.4; charset=utf-8";

std::string metricsOf(Core& core, const Histograms& requests);

}  // namespace gridgate::feeds
