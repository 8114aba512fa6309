//! The languages that entries name.

/// One language, in each of its spellings.
#[derive(Debug, PartialEq, Eq)]
pub struct Language {
    /// As in ScummVM's dump, and in an entry.
    pub code: &'static str,
    /// In English.
    pub name: &'static str,
    /// ScummVM's C++ constant; then any older name of it.
    pub(crate) constants: &'static [&'static str],
}

/// A language that [`find`] does not know.
#[derive(Debug, thiserror::Error)]
#[error("unknown language {0:?}; give a code such as en, de or pt_BR, or a name such as German")]
pub struct UnknownLanguage(String);

/// The language of entries that name none.
pub const ENGLISH: &str = "en";

const fn language(
    code: &'static str,
    name: &'static str,
    constants: &'static [&'static str],
) -> Language {
    Language {
        code,
        name,
        constants,
    }
}

/// Where two share their first letters, the usual one comes first.
pub const ALL: &[Language] = &[
    language(ENGLISH, "English", &["EN_ANY"]),
    language("en_GB", "English (GB)", &["EN_GRB"]),
    language("en_US", "English (US)", &["EN_USA"]),
    language("ar", "Arabic", &["AR_ARB"]),
    language("eu_ES", "Basque", &["EU_ESP"]),
    language("bg_BG", "Bulgarian", &["BG_BUL"]),
    language("ca_ES", "Catalan", &["CA_ESP"]),
    language("zh", "Chinese", &["ZH_ANY"]),
    language("zh_CN", "Chinese (simplified)", &["ZH_CHN"]),
    language("zh_TW", "Chinese (traditional)", &["ZH_TWN"]),
    language("hr_HR", "Croatian", &["HR_HRV"]),
    language("cs_CZ", "Czech", &["CS_CZE"]),
    language("da_DK", "Danish", &["DA_DNK"]),
    language("nl_NL", "Dutch", &["NL_NLD"]),
    language("nl_BE", "Dutch (Belgium)", &["NL_BEL"]),
    language("et_EE", "Estonian", &["ET_EST"]),
    language("fi_FI", "Finnish", &["FI_FIN"]),
    language("fr_FR", "French", &["FR_FRA"]),
    language("fr_CA", "French (Canada)", &["FR_CAN"]),
    language("de_DE", "German", &["DE_DEU"]),
    language("el_GR", "Greek", &["EL_GRC"]),
    language("he_IL", "Hebrew", &["HE_ISR"]),
    language("hu_HU", "Hungarian", &["HU_HUN"]),
    language("it_IT", "Italian", &["IT_ITA"]),
    language("ja_JP", "Japanese", &["JA_JPN"]),
    language("ko_KR", "Korean", &["KO_KOR"]),
    language("lv_LV", "Latvian", &["LV_LVA"]),
    language("lt_LT", "Lithuanian", &["LT_LTU"]),
    language("nb_NO", "Norwegian", &["NB_NOR"]),
    language("fa_IR", "Persian", &["FA_IRN"]),
    language("pl_PL", "Polish", &["PL_POL"]),
    language("pt_PT", "Portuguese", &["PT_PRT"]),
    language("pt_BR", "Portuguese (Brazil)", &["PT_BRA"]),
    language("ru_RU", "Russian", &["RU_RUS"]),
    language("sr_RS", "Serbian", &["SR_SRB"]),
    language("sk_SK", "Slovak", &["SK_SVK"]),
    language("es_ES", "Spanish", &["ES_ESP"]),
    language("sv_SE", "Swedish", &["SV_SWE", "SE_SWE"]),
    language("tr_TR", "Turkish", &["TR_TUR"]),
    language("uk_UA", "Ukrainian", &["UA_UKR"]),
    language("", "Unknown", &["UNK_LANG"]),
];

/// Finds a language by its code (`de`, `de_DE`, `de-DE`), name or C++ constant, in any case.
pub fn find(text: &str) -> Result<&'static Language, UnknownLanguage> {
    let wanted = text.trim().trim_start_matches("Common::").replace('-', "_");
    let is = |spelling: &str| spelling.eq_ignore_ascii_case(&wanted);
    ALL.iter()
        .find(|it| is(it.code) || is(it.name) || it.constants.iter().any(|constant| is(constant)))
        .or_else(|| ALL.iter().find(|it| it.code.get(..2).is_some_and(is)))
        .ok_or_else(|| UnknownLanguage(text.to_owned()))
}

/// The code for a C++ constant. One that is newer than this program is kept as it is.
pub(crate) fn code_of(constant: &str) -> String {
    let language = ALL.iter().find(|it| it.constants.contains(&constant));
    language.map_or(constant, |it| it.code).to_owned()
}

/// The C++ constant for a code: its newest name if `header` uses that, or else its oldest.
pub(crate) fn constant_of<'a>(code: &'a str, header: &[u8]) -> &'a str {
    let is_used = |name: &str| header.windows(name.len()).any(|it| it == name.as_bytes());
    find(code).map_or(code, |language| match language.constants {
        [newest, older] if !is_used(newest) => older,
        constants => constants[0],
    })
}

/// The language at the end of an id in a report, where ScummVM has some by their country.
pub(crate) fn in_id(word: &str) -> Option<&'static Language> {
    let by_country = || {
        let country = format!("_{}", word.to_ascii_uppercase());
        ALL.iter().find(|it| it.code.ends_with(&country))
    };
    find(word)
        .ok()
        .or_else(by_country)
        .filter(|it| !it.code.is_empty())
}
