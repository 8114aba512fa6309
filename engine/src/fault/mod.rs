//! Faults that tests switch on, to show that each sample movie notices the loss of its behaviour.
//! Outside this crate's own tests [`broken`] is always false, and the faults compile to nothing.

#[cfg(test)]
mod tests;

/// One behaviour of Director, done wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    StartMovieComesEarly,
    NoStepFrameOnAdvance,
    NoEndSpriteOnStop,
    BranchClearsGlobals,
    BehavioursRunBackwards,
    StopEventIsIgnored,
    PassIsIgnored,
    PrimaryHandlerKeepsTheEvent,
    TypingNeedsNoPass,
    SendSpriteEndsAtTheSprite,
    UnhandledGivesTrue,
    UpdateStageSkipsActors,
    BranchClearsActors,
    BeginSpriteMayGo,
    BeginSpriteHasRects,
    LocZIsIgnored,
    TiesBreakBackwards,
    MatteHitsTheRectangle,
    EveryInkShapesHits,
    GetPropForgives,
    AddPropReplaces,
    AddForgetsTheOrder,
    IntegerIsStrict,
    ItemDelimiterIsLocal,
    BlendIsOutOfAHundred,
    ArithmeticInksBlend,
    PaletteIsFixedAtTheStart,
    ExactFitWraps,
    MouseUpGoesToThePressed,
    ClickOnKeepsThePressed,
    SwapKeepsTheAnchor,
    LoopsRunInAPause,
    LoopsFollowTheOtherVersion,
    MembersStepTwice,
    MembersHaveOwnGlobals,
    MembersShareThePlayhead,
    MembersTakeNoClicks,
    ScriptsFlagIsIgnored,
    PunycodeIsNotDecoded,
}

#[cfg(not(test))]
pub const fn broken(_: Fault) -> bool {
    false
}

#[cfg(test)]
pub fn broken(fault: Fault) -> bool {
    INJECTED.get() == Some(fault)
}

#[cfg(test)]
thread_local! {
    /// The fault of this thread, which a play that it starts takes over.
    pub static INJECTED: std::cell::Cell<Option<Fault>> = const { std::cell::Cell::new(None) };
}
