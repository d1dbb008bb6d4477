#pragma once

#include "engine/analysis/contents/texts.h"
#include "engine/analysis/contents/words.h"
#include "engine/report/table/table.h"

namespace fragscope {

/// `absence` says why bytes are absent, such as "not in RAM".
Table wordTable(const Capture& capture, std::vector<MemoryWord> words, std::string absence);

Table textTable(const CapturePtr& capture, std::vector<FoundText> texts);

/// The texts, under a sentence on how much was searched.
Report textsReport(const CapturePtr& capture, FoundTexts found, std::string_view absence);

} // namespace fragscope
