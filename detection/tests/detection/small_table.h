// A made-up table in the layout of Director's.
static const PlainGameDescriptor directorGames[] = {

	// Commercially released games
	{ "anchor",				"Anchor" },
//	{ "ghost",				"Ghost" },
	{ "tide",				"Tide \"Pools\"" }, // a remark

	// German titles
	{ "moewe",				"Die Möwe" },
	{ 0, 0 }
};

#define SUPPORT_STATUS ADGF_UNSTABLE
#define BASE(...) { __VA_ARGS__ }
#define MAC(...) BASE(__VA_ARGS__, \
	ADGF_MACRESFORK)
#define MACGAME1(...) MAC(__VA_ARGS__)
#define MACDEMO1(...) BASE(__VA_ARGS__, ADGF_DEMO)
#define WINGAME1(...) BASE(__VA_ARGS__)
#define WINGAME1_l(...) BASE(__VA_ARGS__)
#define WINGAME2tf_l(...) BASE(__VA_ARGS__, ADGF_TAILMD5)

static const DirectorGameDescription gameDescriptions[] = {
////////////////////////////
// Macromedia Director v4
////////////////////////////

	MACGAME1("anchor", "", "Anchor", "00000000000000000000000000000001", 10, 404), // 1995

#undef SUPPORT_STATUS
#define SUPPORT_STATUS ADGF_NO_FLAGS
	WINGAME1_l("moewe", "", "MOEWE.EXE", "t:00000000000000000000000000000002", 20, Common::SE_SWE, 400),
#undef SUPPORT_STATUS
#define SUPPORT_STATUS ADGF_UNSTABLE

	// About the Windows edition
	WINGAME2tf_l("tide", "CD", "TIDE.EXE", "00000000000000000000000000000003", 30,
							   "POOLS.DXR", "f:00000000000000000000000000000004", AD_NO_SIZE, Common::DE_DEU, 404, GF_32BPP|ADGF_CD),
	/* WINGAME1("ghost", "", "GHOST.EXE", "0", 1, 404), */
#if 0
	WINGAME1("ghost", "", "GHOST.EXE", "0", 1, 404),
#endif

////////////////////////////
// Macromedia Director MX (v9)
////////////////////////////

	{
		{ "anchor", "Demo", AD_ENTRY1("Anchor Demo", 0), Common::EN_ANY, Common::kPlatformMacintosh, ADGF_DEMO, GUIO0() },
		GID_GENERIC,
		900	// a remark
	},

	{ AD_TABLE_END_MARKER, GID_GENERIC, 0 }
};
