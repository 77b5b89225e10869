import { convert } from "@farm/units";
import { weigh } from "@farm/units/scales/mass";
import { convert as legacy } from "legacy-units";
import { convert as thirdParty } from "units";

convert();
weigh();
legacy();
thirdParty();
