#pragma once

#include <gnuradio/attributes.h>

#ifdef gnuradio_amr_EXPORTS
#define AMR_API __GR_ATTR_EXPORT
#else
#define AMR_API __GR_ATTR_IMPORT
#endif
