// For pages that show regions without the PDF.

import { retryRegions } from "./pdf-page.js";

retryRegions();
